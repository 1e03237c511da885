"""Fuzzes one part of hmmc with atheris: whatever the input, it must answer or raise hmmc.Error.

    pip install atheris
    python tools/fuzz.py corpus
    tools/sanitize.sh python tools/fuzz.py model     # also reports bad reads in compiled code

An input that fails is saved in build/fuzz. Name that file after the target to run it again.
"""

import argparse
import gzip
import os
import subprocess
import sys
import time
import warnings
from contextlib import suppress
from copy import copy
from pathlib import Path
from random import Random

import atheris

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / "build" / "fuzz"
SCRATCH = FOLDER / f"input-{os.getpid()}"
sys.path.append(str(ROOT / "tests"))

with atheris.instrument_imports(include=["hmmc"]):
    import hostile
    import tiny_models

    import hmmc
    from hmmc.loading import model_in
    from hmmc.storage import ModelFile
    from hmmc.text.corpus import FORMATS
    from hmmc.text.dictionary import read_entries

MOST_SECONDS_AN_INPUT = 20
LIBFUZZER_OPTIONS = "-timeout=300 -max_len=6000 -len_control=20 -rss_limit_mb=4096 -detect_leaks=0"
ENCODINGS = ["utf-8-sig"] * 5 + ["gb18030", "utf-16", "latin-1"]
CORPORA = [
    "我 爱 北京\n他 在 上海\n",
    "19980101-01-001-001/m  [中央/n  电台/n]nt  李/nr  明/nr  1/2/m\n他/r 来/v\n",
    "-DOCSTART- -X- O\n\nThe DT B-NP\ndog NN I-NP\n\nIt PRP B-NP\n",
    "word\ttag\n北\tB\n京\tE\n好\tS\n",
    "# id\n1-2\tIt's\t_\t_\t_\t_\t_\t_\t_\t_\n1\tIt\tit\tPRON\tPRP\t_\t0\troot\t_\t_\n",
]
DICTIONARIES = [
    "云计算 5 n\nEdu Trust认证 2000\n台中\tNS\nC++\n哔哩 nz 3\r很赞\t3?\n",
    'word,count\n"云计算","2,000",n\n台中,5.0,\n',
]
NOISE = [Random(seed).randbytes(8 * seed) for seed in range(1, 100)]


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
    def run(data):
        encoding, choice = write_file(data)
        segmenter = copy(trained)
        segmenter.load_dictionary(SCRATCH, choice % 2 == 0, encoding)
        words = [word for word, _, _ in read_entries(SCRATCH, encoding)]
        assert "".join(segmenter.cut("".join(words))) == "".join(words)

    trained = hmmc.Segmenter.train(tiny_models.WORDS)
    return run, [b"\0\0" + text.encode() for text in DICTIONARIES]


def drawing_from(data):
    provider = atheris.FuzzedDataProvider(data)
    return lambda n: provider.ConsumeIntInRange(0, n - 1)


def text_target():
    def run(data):
        draw = drawing_from(data)
        segmenter, text = copy(segmenters[draw(len(segmenters))]), hostile.draw_text(draw, 128)
        hostile.add_user_words(segmenter, text, draw)
        hostile.check_cuts(segmenter, text)
        tagged = taggers[draw(len(taggers))].tag_text(text, segmenter)
        assert [word for word, _ in tagged] == segmenter.cut(text)
        if draw(8):
            return  # the rest costs ten times as much
        assert all(0 <= probability <= 1 for _, probability in segmenter.confidences(text))
        assert all(text[start:end] == word for word, start, end in segmenter.cut_for_search(text))
        assert all("".join(words) == text[:30] for words, _ in segmenter.nbest(text[:30], 2))
        assert all(text[name.start : name.end] == name.text for name in taggers[0].entities(text))

    segmenters = [tiny_models.RECIPES[f"segmenter-{name}"]() for name in ("textbook", "hmm", "crf")]
    taggers = [tiny_models.RECIPES[f"tagger-{name}"]() for name in ("crf", "hmm")]
    return run, NOISE


def model_target():
    def run(data):
        draw = drawing_from(data)
        content = contents[draw(len(contents))]
        if draw(8) == 0:
            start = draw(len(content))
            content = content[:start] + data[: draw(16)] + content[start + draw(16) :]
        file = ModelFile.parse(content, "the input")
        for _ in range(1 + draw(3)):
            file = hostile.forged(file, draw)
        model = model_in(file)
        for call in hostile.decoding_calls(model):
            with suppress(hmmc.Error):
                call()
        # These read parts that decoding does not need. They may fail in any way but a crash.
        calls = hostile.other_calls(model)
        with suppress(LookupError, TypeError, ValueError):
            calls[draw(len(calls))]()

    contents = []
    for recipe in tiny_models.RECIPES.values():
        recipe().save(SCRATCH)
        contents.append(SCRATCH.read_bytes())
    return run, NOISE


TARGETS = {
    "corpus": corpus_target,
    "dictionary": dictionary_target,
    "text": text_target,
    "model": model_target,
}


def put_fuzzer_before_sanitizer():
    """AddressSanitizer has stubs for the coverage calls, which would leave the fuzzer blind."""
    preloaded = os.environ.get("LD_PRELOAD", "")
    if "libasan" in preloaded and "libfuzzer" not in preloaded:
        FOLDER.mkdir(parents=True, exist_ok=True)
        fuzzer, archive = FOLDER / "libfuzzer.so", f"{atheris.path()}/libclang_rt.fuzzer_no_main.a"
        whole = f"-Wl,--whole-archive,{archive},--no-whole-archive"
        subprocess.run(["g++", "-shared", "-o", fuzzer, whole], check=True)
        os.environ["LD_PRELOAD"] = f"{fuzzer} {preloaded}"
        os.environ["ASAN_OPTIONS"] += ":verify_asan_link_order=0"
        os.execv(sys.executable, sys.orig_argv)


def main():
    put_fuzzer_before_sanitizer()
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("inputs", nargs="*", help="run these files, and no others")
    parser.add_argument("--seconds", type=float, default=600, help="of processor time")
    arguments = parser.parse_args()
    found = FOLDER / arguments.target
    warnings.simplefilter("ignore", RuntimeWarning)  # NumPy's, on forged numbers
    found.mkdir(parents=True, exist_ok=True)
    with atheris.instrument_imports(include=["hmmc"]):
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

    options = [f"-artifact_prefix={FOLDER}/", *LIBFUZZER_OPTIONS.split()]
    atheris.Setup([sys.argv[0], *options, *(arguments.inputs or [str(found)])], run_one)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
