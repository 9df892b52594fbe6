"""Reading text as people save it: UTF-8, UTF-16 or GB18030, with any line ending, plain or gzip."""

import codecs
import gzip
import io
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain
from typing import IO, Any

from simulator.errors import InputError, cause_of
from simulator.files.names import checked_path
from simulator.language import Message

FilePath = str | os.PathLike[str]

ENCODING: ContextVar[str | None] = ContextVar("encoding", default=None)
"""The encoding that the user has named, if any."""

LONGEST_SETTINGS = 1_000_000
"""Characters in a file that is read whole."""

_CHUNK_BYTES = 1 << 18
_GZIP_START = b"\x1f\x8b"


@contextmanager
def reading_as(encoding: str | None) -> Iterator[None]:
    """Inside this block files are taken to be in `encoding`, if one is given."""
    token = ENCODING.set(ENCODING.get() if encoding is None else encoding)
    try:
        yield
    finally:
        ENCODING.reset(token)


@contextmanager
def opened(path: FilePath) -> Iterator[io.BufferedReader]:
    """Open a file as bytes. A failure to open or read it is bad input."""
    try:
        with open(os.path.expanduser(checked_path(Message("a file to read"), path)), "rb") as file:
            yield file
    except OSError as error:
        raise InputError(Message("cannot read {path}: {cause}", path=path, cause=cause_of(error))) from None


def read_text(path: FilePath) -> str:
    """The whole of a small file, with `\\n` for each line ending."""
    text = ""
    with opened(path) as file:
        for piece in _text_pieces(file, path, None):
            text += piece
            if len(text) > LONGEST_SETTINGS:
                raise InputError(
                    Message(
                        "{path} is too long: the limit is {limit:,} characters",
                        path=path,
                        limit=LONGEST_SETTINGS,
                    )
                )
    return text


def read_lines(
    file: IO[bytes], name: FilePath, longest: int, on_detection: Callable[[str], None] | None = None
) -> Iterator[str]:
    """The lines of a file of any size, without their endings. One that is too long is never read whole.

    `on_detection` is given the encoding, if that had to be detected.
    """
    count = 0
    unfinished = ""
    for piece in _text_pieces(file, name, on_detection):
        *lines, unfinished = (unfinished + piece).split("\n")
        for line in lines:
            count += 1
            if len(line) > longest:
                raise line_too_long(name, count, longest)
            yield line
        if len(unfinished) > longest:
            raise line_too_long(name, count + 1, longest)
    if unfinished:
        yield unfinished


def line_too_long(path: FilePath, number: int, longest: int) -> InputError:
    return InputError(
        Message(
            "{path}, line {number}: longer than the limit of {longest:,} characters",
            path=path,
            number=number,
            longest=longest,
        )
    )


def _text_pieces(
    file: IO[bytes], path: FilePath, on_detection: Callable[[str], None] | None
) -> Iterator[str]:
    """The text of a file of any size, a bounded piece at a time, with `\\n` for each line ending."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    try:
        for index, piece in enumerate(_decoded(_chunks(file), on_detection)):
            if "\0" in piece:
                raise UnicodeError
            yield newlines.decode(piece if index else piece.removeprefix("\ufeff"))
        yield newlines.decode("", final=True)
    except UnicodeError:
        tried = ENCODING.get() or Message("UTF-8, UTF-16 or GB18030")
        raise InputError(
            Message(
                "{path} is not recognised as text in {tried}; unless it is damaged or a workbook, save it as"
                " UTF-8, or name its encoding: --encoding gbk from Chinese Windows, cp1252 from Western",
                path=path,
                tried=tried,
            )
        ) from None
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(
            Message("{path} is a damaged gzip file: {error}", path=path, error=str(error))
        ) from None


def _chunks(file: Any) -> Iterator[bytes]:
    """The file's bytes, unpacked if it is gzip."""
    source = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP_START) else file
    while chunk := source.read(_CHUNK_BYTES):
        yield chunk


def _decoded(chunks: Iterator[bytes], on_detection: Callable[[str], None] | None) -> Iterator[str]:
    """Decode the chunks in the encoding that the user has named, or else in the one detected."""
    if (named := ENCODING.get()) is not None:
        yield from codecs.iterdecode(chunks, _checked_encoding(named))
        return
    for chunk in chunks:
        # ASCII reads the same in UTF-8 and GB18030, so the choice waits for the first chunk that is not.
        if chunk.isascii() and b"\0" not in chunk:
            yield chunk.decode("ascii")
            continue
        encoding = _detected_encoding(chunk)
        if on_detection:
            on_detection(encoding)
        yield from codecs.iterdecode(chain([chunk], chunks), encoding)


def _detected_encoding(sample: bytes) -> str:
    import chardet

    encoding = chardet.detect(
        sample,
        include_encodings=["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030"],
        no_match_encoding="gb18030",
        max_bytes=len(sample),
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise UnicodeError
    return encoding


def _checked_encoding(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, TypeError, ValueError):
        raise InputError(
            Message("unknown encoding {encoding!r}; try utf-8, gb18030, big5 or cp1252", encoding=encoding)
        ) from None
    return encoding
