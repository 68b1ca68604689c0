"""A file's content as UTF-8 text with LF line ends, whatever its compression, encoding or container."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any, cast

from charset_normalizer import from_bytes

from markerhouse.warehouse.errors import InputError
from markerhouse.warehouse.sources import limits
from markerhouse.warehouse.sources.tables.rows import RECORD
from markerhouse.warehouse.wording import examples

BLOCK_BYTES = 2 * limits.MIB
# What the standard library's decompressors raise on a broken file.
DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
PARQUET = b"PAR1"
ZIP = b"PK\x03\x04"
WORKBOOKS = (ZIP, b"\xd0\xcf\x11\xe0")
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_NOT_TABLES = {
    rb"version https://git-lfs": "a Git LFS pointer, not the data. Fetch the file itself with `git lfs pull`",
    rb"(?i)\s*<(!doctype|html|head|body|\?xml)": "an HTML or XML page, not a table. Download the file again",
    rb"(?s).{257}ustar[\0 ]": "a tar archive. Unpack it and give the table inside, or use `load study`",
    rb"%PDF-": "a PDF document, not a table",
    rb"RD[XA]\d\n|X\n\0\0\0": "R data. Export it from R with write.csv",
}


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The decompressed bytes of a file. What goes wrong while they are read becomes an InputError."""
    try:
        with ExitStack() as stack:
            yield _decompressed(path, stack)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the path.") from None
    except (IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"{path} cannot be read as a file: {error.strerror}.") from None
    except DAMAGE as error:
        raise InputError(f"{path} is cut off or damaged ({error}). Download or copy it again.") from None


def _decompressed(path: Path, stack: ExitStack) -> IO[bytes]:
    file = stack.enter_context(path.open("rb"))
    limits.enforce(path, path.stat().st_size, limits.FILE_BYTES, "bytes")
    start = file.peek(8)
    for magic, decompressor in _DECOMPRESSORS.items():
        if re.match(magic, start):
            return cast(IO[bytes], stack.enter_context(decompressor(file)))
    if not start.startswith(ZIP):
        return file
    archive = stack.enter_context(zipfile.ZipFile(file))
    members = archive.infolist()
    limits.enforce(path, len(members), limits.ARCHIVE_MEMBERS, "archive members")
    if {"xl/workbook.xml", "xl/workbook.bin", "content.xml"} & set(archive.namelist()):
        file.seek(0)
        return file
    _check_expansion(path, sum(member.file_size for member in members), path.stat().st_size)
    # macOS adds hidden companions to the archives it makes.
    tables = [m for m in members if not m.is_dir() and not Path(m.filename).name.startswith(".")]
    if len(tables) != 1:
        held = examples(member.filename for member in tables) or "no files"
        raise InputError(f"{path} is an archive that holds {held}. Unpack it and give one table.")
    if tables[0].flag_bits & 1:
        raise InputError(f"{path} is protected by a password. Unpack it and give the table.")
    return stack.enter_context(archive.open(tables[0]))


def starts_with(path: Path, magic: bytes) -> bool:
    """Whether the file as it lies on disk, not decompressed, starts so."""
    try:
        with path.open("rb") as file:
            return file.read(len(magic)) == magic
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def _check_expansion(path: Path, size: int, on_disk: int) -> None:
    limits.enforce(path, size, limits.FILE_BYTES, "bytes after decompression")
    if size > limits.EXPANSION_EXEMPT_BYTES:
        limits.enforce(
            path, size / on_disk, limits.EXPANSION, "bytes after decompression for each byte on disk"
        )


def read_bytes(path: Path) -> Iterator[bytes]:
    """The decompressed bytes in pieces, none of which ends inside a character."""
    size = 0
    with open_bytes(path) as stream:
        # The first pieces get a close look, so they are small. Larger ones are quicker to parse.
        while piece := stream.read(min(max(size, BLOCK_BYTES), 4 * BLOCK_BYTES)):
            for _ in range(64):
                if piece[-1] < 0x80:
                    break
                piece += stream.read(2)
            size += len(piece)
            # A zip declares its size beforehand, and a pipe has no position.
            known = path.is_file() and not isinstance(stream, zipfile.ZipExtFile)
            _check_expansion(path, size, os.lseek(stream.fileno(), 0, os.SEEK_CUR) if known else size)
            yield piece


def text_blocks(path: Path, pieces: Iterator[bytes]) -> Iterator[bytes]:
    """The pieces of a file as UTF-8 blocks of whole lines, each ending in LF."""
    first = next(pieces, b"")
    for pattern, description in _NOT_TABLES.items():
        if re.match(pattern, first.removeprefix(codecs.BOM_UTF8)):
            raise InputError(f"{path} is {description}.")
    rest = b""
    for piece in _as_utf8(path, chain([first], pieces)):
        if b"\0" in piece:
            raise _not_text(path)
        text = rest + piece
        if b"\r" in text:
            # A final CR waits for the next piece, which may start with its LF.
            waiting = b"\r" if text.endswith(b"\r") else b""
            text = text.removesuffix(waiting).replace(b"\r\n", b"\n").replace(b"\r", b"\n") + waiting
        end = text.rfind(b"\n") + 1
        limits.enforce(path, text.find(b"\n") if end else len(text), limits.LINE_BYTES, "bytes in one line")
        if end:
            yield text[:end]
        rest = text[end:]
    if rest:
        yield rest.removesuffix(b"\r") + b"\n"


def _as_utf8(path: Path, pieces: Iterator[bytes]) -> Iterator[bytes]:
    # ASCII is already UTF-8, so the encoding matters only from the first piece that holds anything else.
    for piece in pieces:
        if not piece.isascii():
            break
        yield piece
    else:
        return
    # The library scores how much a sample looks like prose, which tables do not: so it gets the least sample.
    match = from_bytes(
        piece, steps=1, chunk_size=1, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None:
        raise _not_text(path)
    try:
        for text in codecs.iterdecode(chain([piece], pieces), match.encoding):
            yield text.removeprefix("\ufeff").encode()
    except UnicodeError:
        raise _not_text(path) from None


def _not_text(path: Path) -> InputError:
    return InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV (UTF-8) or xlsx.")


def read_lines(path: Path) -> Iterator[str]:
    """The decoded, decompressed lines of a text file, without their ends. A comment's quoted cell stays
    whole.
    """
    for block in text_blocks(path, read_bytes(path)):
        yield from map(bytes.decode, RECORD.findall(block) if b'"' in block else block.split(b"\n")[:-1])


def whole(path: Path, pieces: Iterator[bytes]) -> io.BytesIO:
    """All the pieces in memory, for the formats that cannot be read as a stream."""
    buffer = io.BytesIO()
    for piece in pieces:
        buffer.write(piece)
        limits.enforce(path, buffer.tell(), limits.TABLE_BYTES, "bytes after decompression")
    buffer.seek(0)
    return buffer
