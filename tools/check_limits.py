"""Measures what docs/limits.md promises, on the bundled models.

It needs Linux, and an idle machine:

    python tools/check_limits.py scaling cut    # 1 M against 10 M characters on one line
    python tools/check_limits.py leaks          # memory before and after a million calls
    python tools/check_limits.py signals        # the longest that Ctrl-C would wait
"""

import argparse
import resource
import signal
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path
from random import Random

import numpy as np

import hmmc
from hmmc import hmm, lattice

SENTENCE = "研究人员在2024年发现，南京市长江大桥的iPhone15销量增长了3.14%。"
UNITS = {
    "ordinary": SENTENCE,
    "one character": "龘",
    "digits": "1",
    "@": "@",
    "a@": "a@",
    "http://": "http://",
    "combining marks": "\u0301",
}


def with_user_words():
    segmenter = hmmc.Segmenter.bundled()
    segmenter.load_dictionary(["龘龘", "龘龘龘", "@@", "11", "长江大桥"])
    segmenter.remove_word("研究")
    segmenter.add_pattern(r"\d+%?")
    return segmenter


TEXT_CALLS = {
    "cut": lambda text: hmmc.cut(text),
    "user-words": lambda text: with_user_words().cut(text),
    "pos": lambda text: hmmc.pos(text),
    "entities": lambda text: hmmc.entities(text),
}


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


def cost(call, unit, length):
    """Seconds, and the growth of the process's peak memory."""
    text = (unit * (length // len(unit) + 1))[:length]
    before, start = resident_bytes(), time.perf_counter()
    TEXT_CALLS[call](text)
    seconds = time.perf_counter() - start
    return seconds, 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before


def scaling(call):
    TEXT_CALLS[call](SENTENCE)
    for name, unit in UNITS.items():
        costs = []
        for length in 10**6, 10**7:
            with ProcessPoolExecutor(1, get_context("fork")) as fresh:
                costs.append(fresh.submit(cost, call, unit, length).result())
        (short, small), (long, large) = costs
        print(
            f"{call}, {name}: {short:.3f} to {long:.3f} s ({long / short:.1f}x), "
            f"{small / 1e6:.0f} to {large / 1e6:.0f} MB ({large / small:.1f}x)"
        )


def leaks():
    segmenter, tagger = with_user_words(), hmmc.Tagger.bundled("pos")
    words, scores = segmenter.cut(SENTENCE)[:5], (np.zeros(2), np.zeros((2, 2)))
    model = hmm.CategoricalHMM(2, random_state=0).fit([[0], [1], [1]])
    calls = [
        lambda: segmenter.cut(SENTENCE),
        lambda: segmenter.cut(None),
        lambda: segmenter.cut_batch(words),
        lambda: segmenter.spans_batch([SENTENCE, 3]),
        lambda: tagger.tag(words),
        lambda: tagger.tag_batch([words, [3]]),
        lambda: lattice.viterbi(*scores, np.zeros((3, 2))),
        lambda: lattice.posteriors(*scores, np.full((3, 2), -np.inf)),
        lambda: model.score([[0], [1]]),
        lambda: model.decode([[0], [7]]),
    ]
    for n_calls in 10**4, 10**6:
        for call in calls * (n_calls // len(calls)):
            with suppress(hmmc.Error):
                call()
        print(f"after {n_calls:,} calls, half of them failing: {resident_bytes():,} bytes")


def signals():
    random = Random(0)
    vocabulary = ["".join(chr(0x4E00 + random.randrange(5000)) for _ in "ab") for _ in range(50000)]
    corpus = [random.choices(vocabulary, k=50) for _ in range(20_000)]
    tagged = [[(word, f"T{ord(word[0]) % 40}") for word in words] for words in corpus]
    series = np.random.default_rng(0).normal(size=(10**6, 4))
    calls = {
        "cut, 10 M characters": lambda: hmmc.cut(SENTENCE * 250_000),
        "cut_batch": lambda: hmmc.Segmenter.bundled().cut_batch([SENTENCE] * 10**6, 1),
        "tag_batch": lambda: hmmc.Tagger.bundled("pos").tag_batch(corpus, 1),
        "Segmenter.train": lambda: hmmc.Segmenter.train(corpus),
        "Tagger.train": lambda: hmmc.Tagger.train(tagged),
        "Tagger.train, crf": lambda: hmmc.Tagger.train(tagged[:5000], "crf", epochs=1),
        "GaussianHMM.fit": lambda: hmm.GaussianHMM(8, n_iter=3, n_threads=1).fit(series),
    }
    heard = []
    signal.signal(signal.SIGALRM, lambda *_: heard.append(time.perf_counter()))
    for name, call in calls.items():
        heard[:] = [time.perf_counter()]
        signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
        call()
        signal.setitimer(signal.ITIMER_REAL, 0)
        longest = max(later - earlier for earlier, later in pairwise(heard))
        print(f"{name}: deaf for at most {longest:.2f} s of {heard[-1] - heard[0]:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    checks = parser.add_subparsers(dest="check", required=True)
    checks.add_parser("scaling").add_argument("call", choices=TEXT_CALLS)
    checks.add_parser("leaks")
    checks.add_parser("signals")
    arguments = vars(parser.parse_args())
    globals()[arguments.pop("check")](**arguments)
