"""The commands of a model's life, as whole processes, on People's Daily.

No peer has them, so the baseline is training afresh, and a ratio is a multiple of that time.
"""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.chinese import peoples_daily
from bench.harness import Case, run_command

COMMANDS = {
    "eval": "eval model tenth",
    "update with a tenth": "update model tenth -o new",
    "merge with itself": "merge model model -o new",
    "adapt to a tenth": "adapt model text -o new",
    "compress to 1 MB": "compress model --max-bytes 1MB -o new",
    "inspect": "inspect model",
    "explain a sentence": "explain model 我们",
    "drift of a tenth": "drift model text",
}


def cases(data: Path) -> Iterator[Case]:
    sentences = list(peoples_daily(data))
    n_held_out = len(sentences) // 10
    with TemporaryDirectory() as folder:
        files = {name: Path(folder, name) for name in ("rest", "tenth", "text", "model", "new")}

        def run(line: str) -> Path:
            arguments = [files.get(word, word) for word in line.split()]
            return run_command([sys.executable, "-m", "hmmc", *arguments], Path(folder, "output"))

        labelled = [" ".join(map("/".join, sentence)) for sentence in sentences]
        files["rest"].write_text("\n".join(labelled[:-n_held_out]), "utf-8")
        files["tenth"].write_text("\n".join(labelled[-n_held_out:]), "utf-8")
        for kind, separator in ("segmenter", ""), ("tagger", " "):
            texts = (separator.join(word for word, _ in each) for each in sentences[-n_held_out:])
            files["text"].write_text("\n".join(texts), "utf-8")
            lines = {f"train a {kind}": f"train {kind} rest -o model", **COMMANDS}
            entrants = {name: partial(run, line) for name, line in lines.items()}
            yield Case(kind, entrants, 1, "runs")
