"""Write files whole, so that a failure keeps the earlier ones."""

import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import IO

from bc_core.errors import InputError


def is_stream(path: Path) -> bool:
    """Such as /dev/null, or /dev/stdout even when that leads to a file. Never to be replaced."""
    is_descriptor = re.fullmatch(r"/dev/std(out|err)|/(dev|proc/\w+)/fd/\d+", str(path.absolute()))
    return bool(is_descriptor) or path.is_char_device() or path.is_fifo()


def check_writable(paths: Iterable[Path], inputs: Collection[Path] = ()) -> None:
    """Fail now, before the long work, if these files cannot be written. Creates nothing."""
    for path in paths:
        if is_stream(path):
            continue
        if path.exists() and any(other.exists() and path.samefile(other) for other in inputs):
            raise InputError(f"writing {path} would overwrite the input. Choose another --output")
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder. Choose another --output")
        try:
            nearest = next(folder for folder in path.absolute().parents if os.path.lexists(folder))
            tempfile.NamedTemporaryFile(dir=nearest).close()
        except OSError as error:
            raise InputError(
                f"cannot write to {path.parent}: {error.strerror}. Choose another --output"
            ) from None


def write_files(files: Mapping[Path, bytes | Iterable[bytes]]) -> None:
    """Write every file under a temporary name first, so that a failure keeps the earlier set."""
    drafts = {}
    try:
        for path, content in files.items():
            pieces = [content] if isinstance(content, bytes) else content
            if is_stream(path):
                with path.open("ab") as stream:
                    write_whole(stream, pieces)
                continue
            path = Path(os.path.realpath(path))
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = drafts[path] = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
            with draft.open("wb") as file:
                if path.exists():
                    draft.chmod(path.stat().st_mode)  # a private file stays private
                file.writelines(pieces)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        error.filename = error.filename or str(path)  # a failed write names no file
        raise
    finally:
        for draft in filter(Path.exists, drafts.values()):
            draft.unlink()


def write_whole(stream: IO[bytes], pieces: Iterable[bytes]) -> None:
    """A stream cannot take anything back, so it gets nothing until the last piece is made."""
    with tempfile.SpooledTemporaryFile(2**24) as spool:
        for piece in pieces:  # writelines() would hold them all in memory
            spool.write(piece)
        spool.seek(0)
        shutil.copyfileobj(spool, stream)
    stream.flush()
