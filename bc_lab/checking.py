"""check from start to finish. It trains nothing, and so needs no TensorFlow."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from bc_lab.blas import one_blas_thread
from bc_lab.evaluate.recheck import Recheck, recheck
from bc_lab.keywords import takes
from bc_lab.model.classifier import Classifier, as_model
from bc_lab.model.storage import json_bytes
from bc_lab.options import CheckOptions
from bc_lab.read.reader import as_table
from bc_lab.saving import check_output, warn, write
from bc_lab.show import html, terminal
from bc_lab.show import recheck as wording


@dataclass(frozen=True, eq=False, repr=False)
class Check:
    model: Classifier
    found: Recheck
    source: str

    @cached_property
    def results(self) -> dict[str, Any]:
        """What check.json holds."""
        return wording.as_document(self.found, self.model.kind)

    @property
    def title(self) -> str:
        return f"Does the model of {self.model.label.name} still hold?"

    def __repr__(self) -> str:
        return f"<bc_lab.Check: {wording.verdict(self.found, self.model.kind)}>"

    def _repr_html_(self) -> str:
        return wording.report(self.found, self.model.kind, self.title, self.source)


@takes(CheckOptions)
@one_blas_thread()
def check(options: CheckOptions) -> Check:
    """Score a saved model on new rows, and name the features that have moved since training.

    The result's `.results` is what check.json holds. Files are written only if `output` is given.
    """
    check_output(options, ["check.html", "check.json"], options.model, options.data)
    model = as_model(options.model)
    table = as_table(options.data, options, model.expected)
    done = Check(model, found := recheck(model, table), Path(table.source).name)
    if options.verbose:
        terminal.print_lines([*found.notes[: terminal.MOST_NOTES], ""])
        terminal.print_table(wording.score_table(found), with_note=True)
        terminal.print_table(wording.shift_table(found), with_note=True)
    if options.output is not None:
        page = html.document(done.title, done._repr_html_())
        write(options, {"check.html": page, "check.json": json_bytes(done.results)})
    if options.verbose:
        terminal.print_lines(["", *done.results["verdict"]])
    else:
        warn(done.results["warnings"])
    return done
