"""Fuzzes one part of hmmc with atheris: whatever the input, it must answer or raise hmmc.Error.

    pip install atheris
    python tools/fuzz.py corpus
    tools/sanitize.sh python tools/fuzz.py model     # also reports bad reads in compiled code

An input that fails is saved in build/fuzz. Name that file after the target to run it again.
"""

import argparse
import gzip
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import atheris

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / "build" / "fuzz"
SCRATCH = FOLDER / f"input-{os.getpid()}"
sys.path.append(str(ROOT / "tests"))

with atheris.instrument_imports(include=["hmmc"]):
    import hmmc
    from hmmc.text.corpus import FORMATS
    from hmmc.text.dictionary import read_entries

MOST_SECONDS_AN_INPUT = 20
ENCODINGS = ["utf-8-sig"] * 5 + ["gb18030", "utf-16", "latin-1"]
CORPORA = [
    "我 爱 北京\n他 在 上海\n",
    "19980101-01-001-001/m  [中央/n  电台/n]nt  李/nr  明/nr  1/2/m\n他/r 来/v\n",
    "-DOCSTART- -X- O\n\nThe DT B-NP\ndog NN I-NP\n\nIt PRP B-NP\n",
    "word\ttag\n北\tB\n京\tE\n好\tS\n",
    "# id\n1-2\tIt's\t_\t_\t_\t_\t_\t_\t_\t_\n1\tIt\tit\tPRON\tPRP\t_\t0\troot\t_\t_\n",
]
DICTIONARIES = ["云计算 5 n\nEdu Trust认证 2000\n台中\tNS\nC++\n哔哩 nz 3\r很赞\t3?\n"]


def write_file(data):
    """The first two bytes choose the options, and the rest is the file."""
    first, second = data[:2].ljust(2, b"\0")
    SCRATCH.write_bytes(gzip.compress(data[2:]) if first >> 3 == 1 else data[2:])
    return ENCODINGS[first % 8], second


def corpus_target():
    def run(data):
        encoding, choice = write_file(data)
        format = [None, None, None, *FORMATS][choice % 8]
        columns = [None, None, None, (0, 1), (0, 1, 2), ("form", "xpos"), (-1, 0), "1,3"]
        corpus = hmmc.read_corpus(SCRATCH, format, encoding, columns=columns[choice >> 3 & 7])
        for sentence in corpus:
            assert sentence
            assert not corpus.is_tagged or all(token and tag for token, tag in sentence)
        assert all(all(words) for words in corpus.words())

    return run, [b"\0\0" + text.encode() for text in CORPORA]


def dictionary_target():
    import tiny_models

    def run(data):
        encoding, choice = write_file(data)
        segmenter = hmmc.load(SCRATCH.with_suffix(".hmmc"))
        segmenter.load_dictionary(SCRATCH, choice % 2 == 0, encoding)
        words = [word for word, _, _ in read_entries(SCRATCH, encoding)]
        assert "".join(segmenter.cut("".join(words))) == "".join(words)

    hmmc.Segmenter.train(tiny_models.WORDS).save(SCRATCH.with_suffix(".hmmc"))
    return run, [b"\0\0" + text.encode() for text in DICTIONARIES]


TARGETS = {
    "corpus": corpus_target,
    "dictionary": dictionary_target,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("inputs", nargs="*", help="run these files, and no others")
    parser.add_argument("--seconds", type=float, default=600, help="of processor time")
    arguments = parser.parse_args()
    found = FOLDER / arguments.target
    found.mkdir(parents=True, exist_ok=True)
    run, seeds = TARGETS[arguments.target]()
    for number, seed in enumerate(seeds):
        (found / f"seed-{number}").write_bytes(seed)
    deadline, n_runs = time.process_time() + arguments.seconds, 0

    def run_one(data):
        nonlocal n_runs
        start = time.process_time()
        if start > deadline:
            print(f"{arguments.target}: {n_runs:,} inputs and no fault", flush=True)
            os._exit(0)  # libFuzzer's own limit is on the clock, and it takes exit() for a crash
        with suppress(hmmc.Error):
            run(data)
        assert time.process_time() - start < MOST_SECONDS_AN_INPUT
        n_runs += 1

    options = [f"-artifact_prefix={FOLDER}/", "-timeout=300", "-max_len=2048", "-rss_limit_mb=4096"]
    atheris.Setup([sys.argv[0], *options, *(arguments.inputs or [str(found)])], run_one)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
