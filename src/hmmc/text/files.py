"""Reads text files, plain or gzipped, for corpora, dictionaries and the command line."""

import codecs
import os
import zlib
from collections.abc import Iterator
from io import BufferedIOBase, BufferedReader

from hmmc.errors import InputError, InputTypeError
from hmmc.storage import GZIP_MAGIC, StrPath, checked_path

DEFAULT_ENCODING = "utf-8-sig"
BLOCK_BYTES = 1 << 17

Block = tuple[int, str]  # the number of the first line, and whole lines that each end in "\n"


def read_lines(path: StrPath, encoding: str = DEFAULT_ENCODING) -> Iterator[tuple[int, str]]:
    """Each line's number and its text, without the line end."""
    for block in read_blocks(path, encoding):
        yield from numbered_lines(block)


def read_blocks(path: StrPath, encoding: str = DEFAULT_ENCODING) -> Iterator[Block]:
    with open(checked_path(path), "rb") as stream:
        yield from stream_blocks(stream, os.fspath(path), encoding)


def stream_blocks(
    stream: BufferedReader, name: str, encoding: str, n_bytes: int = BLOCK_BYTES
) -> Iterator[Block]:
    """Whole lines, as soon as they arrive. Line ends become "\\n", and byte order marks go."""
    decoder = codecs.getincrementaldecoder(checked_encoding(encoding))()
    number = 1
    pending: list[str] = []
    try:
        for chunk in _chunks(stream, name, n_bytes):
            text = decoder.decode(chunk)
            # A final CR waits, as an LF may follow in the next chunk.
            end = text.rfind("\n") + 1 or text.rstrip("\r").rfind("\r") + 1
            if end:
                lines = _tidy("".join([*pending, text[:end]]))
                pending.clear()
                yield number, lines
                number += lines.count("\n")
            pending.append(text[end:])
        if rest := _tidy("".join([*pending, decoder.decode(b"", final=True)])):
            yield number, rest.removesuffix("\n") + "\n"
    except UnicodeError as error:
        good = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
        number += _tidy("".join(pending) + good.decode(encoding, "ignore")).count("\n")
        raise error_at(name, number, _encoding_advice(encoding, error)) from None


def numbered_lines(block: Block) -> Iterator[tuple[int, str]]:
    number, text = block
    return enumerate(text.split("\n")[:-1], number)


def error_at(name: StrPath, line_number: int, problem: str) -> InputError:
    return InputError(f"{os.fspath(name)}, line {line_number}: {problem}")


def option_hint(name: str, value: str) -> str:
    """An option as the command line and as Python spell it, for an error's remedy."""
    return f'--{name} {value} (in Python, {name}="{value}")'


NUL_ADVICE = f"the file holds a NUL; if it is UTF-16, use {option_hint('encoding', 'utf-16-le')}"


def checked_encoding(encoding: str) -> str:
    if not isinstance(encoding, str):
        raise InputTypeError(f"encoding must be a name such as 'utf-8', not {encoding!r}")
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        raise InputError(f"{encoding!r} is no text encoding; try utf-8 or gb18030") from None
    return encoding


def _chunks(stream: BufferedReader, name: str, n_bytes: int) -> Iterator[bytes]:
    # On a terminal, looking ahead would swallow a Ctrl-D.
    source: BufferedIOBase = stream
    damage: tuple[type[Exception], ...] = ()
    if not stream.isatty() and stream.peek(2).startswith(GZIP_MAGIC):
        import gzip

        source = gzip.GzipFile(fileobj=stream)
        damage = (EOFError, gzip.BadGzipFile, zlib.error)
    read = source.read if stream.seekable() else source.read1
    try:
        while chunk := read(n_bytes):
            yield chunk
    except damage as error:
        raise InputError(f"{name} is a damaged gzip file: {error}") from None


def _tidy(text: str) -> str:
    if "\r" in text:
        # CR CR LF is what comes of writing CR LF in text mode on Windows.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if "\ufeff" in text:
        # Joined files have a mark at the start of each part.
        text = text.removeprefix("\ufeff").replace("\n\ufeff", "\n")
    return text


def _encoding_advice(encoding: str, error: UnicodeError) -> str:
    likely = "gb18030" if codecs.lookup(encoding).name.startswith("utf-8") else "utf-8"
    if getattr(error, "object", b"").startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        likely = "utf-16"
    return (
        f"this is not {encoding.removesuffix('-sig')} text; "
        f"name the file's encoding, such as {option_hint('encoding', likely)}"
    )
