"""`hmmc segment` beside `python -m jieba`, from the start of the process to its exit.

The model is trained on People's Daily. The text is MSRA's 6.5 MB, repeated to fill each size.
On 100 MB, jieba takes minutes a round.
"""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import hmmc
from bench.harness import Case
from bench.peers import jieba_command

SIZES = {"one line": 1, "2 MB": 2_000_000, "100 MB": 100_000_000}


def cases(data: Path) -> Iterator[Case]:
    sentences = hmmc.read_corpus(data / "msra-ner/train.txt").words()
    lines = [f"{''.join(words)}\n".encode() for words in sentences]
    with TemporaryDirectory() as name:
        folder = Path(name)
        model, source = folder / "model.hmmc", folder / "text.txt"
        corpus = hmmc.read_corpus(data / "peoples-daily/199801.txt", encoding="gb18030")
        hmmc.Segmenter.train(corpus).save(model)
        segment = [sys.executable, "-m", "hmmc", "segment", "-m", model]
        commands = {
            "hmmc": segment,
            "hmmc --threads 1": [*segment, "--threads", "1"],
            "python -m jieba": jieba_command.SEGMENT,
        }
        entrants = {
            entrant: partial(run, [*command, source], folder / f"output-{number}.txt")
            for number, (entrant, command) in enumerate(commands.items())
        }
        for size, n_bytes in SIZES.items():
            fill(source, lines, n_bytes)
            yield Case(f"segment {size}", entrants, source.stat().st_size, "bytes", same_text)


def fill(path: Path, lines: list[bytes], n_bytes: int) -> None:
    with path.open("wb") as stream:
        for line in cycle(lines):
            n_bytes -= stream.write(line)
            if n_bytes <= 0:
                break


def run(command: list[str | Path], output: Path) -> Path:
    with output.open("wb") as stream:
        subprocess.run(command, stdout=stream, check=True)
    return output


def same_text(*outputs: Path) -> bool:
    """Whether both kept every line and character. Their words differ."""
    ours, theirs = (path.read_bytes().translate(None, b" \r") for path in outputs)
    return ours == theirs
