"""Standard input and output, as bytes, so that the locale has no say."""

import json
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from io import BufferedReader
from typing import Any

from hmmc.errors import InputError
from hmmc.progress import progress_bar
from hmmc.text.files import Block, stream_blocks

STANDARD_INPUT = "-"
_STDIN, _STDOUT, _STDERR = 0, 1, 2
# Enough text to share among threads, and little enough to stay in the processor's cache.
_BLOCK_BYTES = 1 << 18


def input_blocks(paths: Sequence[str], encoding: str) -> Iterator[tuple[str, Block]]:
    """Each file's name and its lines. Those from a terminal or a pipe come as they arrive."""
    paths = paths or [STANDARD_INPUT]
    for path in paths:
        _refuse_own_output(path)
    for path in paths:
        is_stdin = path == STANDARD_INPUT
        name = _name_of(path)
        with open(_STDIN if is_stdin else path, "rb", closefd=not is_stdin) as stream:
            blocks = stream_blocks(stream, name, encoding, _BLOCK_BYTES)
            if os.isatty(_STDERR) and not os.isatty(_STDOUT) and not stream.isatty():
                blocks = _with_progress(blocks, stream, name)
            for block in blocks:
                yield name, block


def write(text: str) -> None:
    """Write UTF-8 at once."""
    # Unbuffered, so that nothing is left to fail again at exit after a closed pipe or a full disk.
    rest = memoryview(text.encode("utf-8", "surrogateescape"))
    while rest:
        rest = rest[os.write(_STDOUT, rest) :]


def write_report(report: Any, as_json: bool) -> None:
    write((json.dumps(report.as_dict(), ensure_ascii=False) if as_json else str(report)) + "\n")


def save(model: Any, path: str) -> None:
    """Save a model, and tell a person at a terminal. Scripts get silence."""
    model.save(path)
    if os.isatty(_STDERR):
        print(f"Saved {model!r} to {path}, {os.path.getsize(path):,} bytes", file=sys.stderr)


def check_output(path: str, inputs: Iterable[str | None]) -> None:
    """Refuse, before any long work, a path that cannot be written or that is an input."""
    folder = os.path.dirname(os.path.realpath(path))
    if os.path.isdir(path) or not os.path.basename(path):
        raise InputError(f"cannot write to {path!r}: name a file, not a folder")
    if not os.path.isdir(folder):
        raise InputError(f"cannot write to {path}: the folder {folder} does not exist")
    if not os.access(folder, os.W_OK):
        raise InputError(f"cannot write to {path}: the folder {folder} is not writable")
    for source in filter(None, inputs):
        if os.path.exists(path) and os.path.samestat(os.stat(path), _status_of(source)):
            raise InputError(f"{path} is also an input; choose another name for the output")


def _name_of(path: str) -> str:
    return "standard input" if path == STANDARD_INPUT else path


def _status_of(path: str) -> os.stat_result:
    return os.stat(_STDIN if path == STANDARD_INPUT else path)


def _refuse_own_output(path: str) -> None:
    """After `>> path`, reading would never end."""
    status = _status_of(path)
    if stat.S_ISREG(status.st_mode) and os.path.samestat(status, os.fstat(_STDOUT)):
        raise InputError(f"{_name_of(path)} is also the output; write to another file")


def _with_progress(blocks: Iterable[Block], stream: BufferedReader, name: str) -> Iterator[Block]:
    size = os.fstat(stream.fileno()).st_size if stream.seekable() else None
    unit = "B" if size else " lines"
    with progress_bar(None, name, total=size, unit=unit, unit_scale=True) as bar:
        for number, text in blocks:
            yield number, text
            bar.update((stream.tell() if size else number) - bar.n)
