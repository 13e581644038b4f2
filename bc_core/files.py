"""Write files whole, so that a failure keeps the earlier ones."""

import os
import tempfile
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from bc_core.checks import InputError


def check_writable(paths: Iterable[Path], inputs: Collection[Path] = ()) -> None:
    """Fail now, before the long work, if these files cannot be written. Creates nothing."""
    for path in paths:
        if path.is_char_device() or path.is_fifo():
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


def write_files(files: Mapping[Path, bytes]) -> None:
    """Write every file under a temporary name first, so that a failure keeps the earlier set."""
    drafts = {}
    try:
        for path, content in files.items():
            if path.is_char_device() or path.is_fifo():  # such as /dev/null, never to be replaced
                path.write_bytes(content)
                continue
            path = Path(os.path.realpath(path))
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = drafts[path] = path.with_name(f".{path.name}.{os.getpid()}.tmp")
            draft.write_bytes(content)
            if path.exists():
                draft.chmod(path.stat().st_mode)  # a private file stays private
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in filter(Path.exists, drafts.values()):
            draft.unlink()
