"""`hmmc segment` and `hmmc tag` beside `python -m jieba`, as whole processes.

Both use the models that they ship. The text is MSRA's 6.5 MB, repeated to fill each size.
On 100 MB, jieba takes minutes.
"""

import sys
from collections.abc import Iterator
from functools import partial
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import hmmc
from bench.harness import Case, run_command

HMMC = [sys.executable, "-m", "hmmc"]
JIEBA = [sys.executable, "-X", "utf8", "-m", "jieba", "--quiet", "--delimiter", " "]
SEGMENT = {
    "hmmc": [*HMMC, "segment"],
    "hmmc --threads 1": [*HMMC, "segment", "--threads", "1"],
    "python -m jieba": [*JIEBA, "--"],
}
TAG = {"hmmc": [*HMMC, "tag"], "python -m jieba -p": [*JIEBA, "--pos", "/", "--"]}
JOBS = {
    "segment one line": (SEGMENT, 1),
    "segment 2 MB": (SEGMENT, 2_000_000),
    "segment 100 MB": (SEGMENT, 100_000_000),
    "tag one line": (TAG, 1),
    "tag 500 KB": (TAG, 500_000),
}


def cases(data: Path) -> Iterator[Case]:
    sentences = hmmc.read_corpus(data / "msra-ner/train.txt").words()
    lines = [f"{''.join(words)}\n".encode() for words in sentences]
    with TemporaryDirectory() as folder:
        source = Path(folder, "text.txt")
        for name, (commands, n_bytes) in JOBS.items():
            fill(source, lines, n_bytes)
            entrants = {
                entrant: partial(run_command, [*command, source], Path(folder, f"{number}.txt"))
                for number, (entrant, command) in enumerate(commands.items())
            }
            agree = same_text if commands is SEGMENT else None
            yield Case(name, entrants, source.stat().st_size, "bytes", agree)


def fill(path: Path, lines: list[bytes], n_bytes: int) -> None:
    with path.open("wb") as stream:
        for line in cycle(lines):
            n_bytes -= stream.write(line)
            if n_bytes <= 0:
                break


def same_text(*outputs: Path) -> bool:
    """Whether both kept every line and character. Their words differ."""
    ours, theirs = (path.read_bytes().translate(None, b" \r") for path in outputs)
    return ours == theirs
