"""A file's bytes, unpacked, and what kind of file they are."""

import codecs
import gzip
import io
import re
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO

import chardet

from bc_core.errors import InputError
from bc_lab.read.table import check_size
from bc_lab.wording import listing

BLOCK = 2**20
# What spreadsheets write. A table has too little prose for a guess among more to be safe.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
SUSPECTED = {"cp1251": "Russian", "cp932": "Japanese", "gb18030": "Chinese"}
KINDS = {  # by their first bytes
    b"\x1f\x8b": "gzip",
    b"PK\3\4": "zip",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"PAR1\x15": "Parquet",
    b"$FL2": "SPSS",
    b"$FL3": "SPSS",
    bytes(12) + b"\xc2\xea\x81\x60": "SAS",
    b"HEADER RECORD*": "SAS transport",
    b"<stata_dta>": "Stata",
    **{bytes([version, order, 1]): "Stata" for version in range(104, 116) for order in (1, 2)},
}
FOREIGN = {
    b"RDX": "an R data file",
    b"X\n\0\0": "an R data file",
    b"SQLite format": "a SQLite database",
    b"%PDF": "a PDF",
    b"ARROW1": "a Feather file",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}


def foreign(kind: str) -> InputError:
    return InputError(f"this is {kind}, which bc-lab does not read. Save the table as CSV")


@contextmanager
def open_source(path: str | Path) -> Iterator[tuple[IO[bytes], str]]:
    """A file that can be read from its start, and its kind: text, or one of KINDS."""
    with ExitStack() as stack:
        file = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
        if path == "-" or not Path(path).is_file():
            file = stack.enter_context(copy_of(file))
        check_size(size=file.seek(0, io.SEEK_END))
        try:
            kind = kind_of(file)
            if kind == "gzip":
                file = stack.enter_context(copy_of(gzip.GzipFile(fileobj=file)))
            elif kind == "zip":
                file = stack.enter_context(copy_of(only_member(zipfile.ZipFile(file))))
            kind = kind_of(file)
        except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError) as error:
            raise InputError(f"it cannot be unpacked ({error}). Save it again") from None
        if kind in ("gzip", "zip"):
            raise foreign("an archive inside an archive")
        yield file, kind


@contextmanager
def copy_of(stream: IO[bytes] | gzip.GzipFile) -> Iterator[IO[bytes]]:
    """A stream tells its size only as it is read, and can be read only once."""
    with tempfile.TemporaryFile() as copy:
        while block := stream.read(BLOCK):
            if not copy.tell() and not block.strip(b"\0"):
                raise foreign("a binary file")
            check_size(size=copy.tell() + len(block))
            copy.write(block)
        yield copy


def kind_of(file: IO[bytes]) -> str:
    file.seek(0)
    start = file.read(32)
    if unread := [kind for magic, kind in FOREIGN.items() if start.startswith(magic)]:
        raise foreign(unread[0])
    kind = next((kind for magic, kind in KINDS.items() if start.startswith(magic)), "text")
    if kind == "zip":
        archive = zipfile.ZipFile(file)
        check_size(size=sum(member.file_size for member in archive.infolist()))
        if {"[Content_Types].xml", "content.xml"} & set(archive.namelist()):
            kind = "workbook"
    file.seek(0)
    return kind


def only_member(archive: zipfile.ZipFile) -> IO[bytes]:
    names = [m.filename for m in archive.infolist() if not m.is_dir()]
    names = [name for name in names if not Path(name).name.startswith(".")]  # macOS adds those
    if len(names) != 1:
        raise InputError(f"the archive holds {listing(names) or 'nothing'}. Unpack the one to read")
    return archive.open(names[0])


def as_text(file: IO[bytes], encoding: str | None) -> io.TextIOWrapper:
    """Every kind of line ending reads as a newline."""
    if not encoding:
        sample = next((b for b in iter(partial(file.read, BLOCK), b"") if not b.isascii()), b"")
        if b"\0" not in sample:  # plain cells and repeats would drown the few that tell
            cells = dict.fromkeys(re.split(rb"[,;\t\r\n]", sample))
            sample = b"\n".join(cell for cell in cells if not cell.isascii())
        found = chardet.detect(sample, max_bytes=BLOCK, include_encodings=[*ENCODINGS, *SUSPECTED])
        encoding = found["encoding"] or "utf-8"
        if language := SUSPECTED.get(codec := codecs.lookup(encoding).name):
            raise InputError(
                f"this looks like {language} text. If so, give --encoding {codec}. "
                "If it is Western, give --encoding cp1252"
            )
        file.seek(0)
    try:
        return io.TextIOWrapper(file, encoding)
    except (LookupError, ValueError):
        raise InputError(f"{encoding!r} is no text encoding. Give one such as cp1251") from None
