"""The end of each function: its files, and its warnings."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bc_core.files import check_writable, write_files
from bc_lab.options import Output
from bc_lab.read.table import Table
from bc_lab.show import terminal


def warn(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        warnings.warn(sentence, stacklevel=5)  # past the function and its two decorators


def check_output(options: Output, names: Iterable[str], *inputs: Any) -> None:
    sources = (data.source if isinstance(data, Table) else data for data in inputs)
    files = [Path(source) for source in sources if isinstance(source, str | Path)]
    if options.output is not None:
        check_writable((Path(options.output, name) for name in names), files)


def write(options: Output, files: dict[str, bytes], lacks_glyphs: bool = False) -> None:
    write_files({Path(options.output or "", name): content for name, content in files.items()})
    if lacks_glyphs:
        warn(["No font has all the characters in these figures. Install Noto Sans CJK."])
    if options.verbose:
        terminal.print_lines([f"Wrote {', '.join(files)} to {options.output}"])
