"""Training on People's Daily, from the corpus file to the saved model. Every entrant reads the
file with `read_corpus`. rustling is spared its save, which takes far longer than its training.
CRFsuite takes minutes a round.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bench.chinese import each, peoples_daily, pku_f1, unseen_sentences
from bench.harness import Case
from bench.peers import crfsuite_segmenter, rustling_segmenter
from hmmc import Segmenter


def cases(data: Path) -> Iterator[Case]:
    n_words = sum(map(len, peoples_daily(data).words()))
    with TemporaryDirectory() as folder:
        latest = {}

        def ours(method: str) -> Any:
            latest[method] = Segmenter.train(peoples_daily(data), method)
            latest[method].save(Path(folder, method))
            return latest[method].cut

        def rustling() -> Any:
            model = rustling_segmenter.train(peoples_daily(data).words())
            return lambda text: model.predict([text])[0]

        def crfsuite() -> Any:
            words = peoples_daily(data).words()
            latest["crfsuite"] = crfsuite_segmenter.Segmenter(words, Path(folder, "crfsuite"))
            return latest["crfsuite"].cut

        grade = partial(pku_f1, data)
        entrants = {"hmmc": partial(ours, "hmm"), "rustling": rustling}
        yield Case("train the HMM", entrants, n_words, "words", grade=grade)
        entrants = {"hmmc": partial(ours, "crf"), "python-crfsuite": crfsuite}
        yield Case("train the CRF", entrants, n_words, "words", grade=grade)
        if "crfsuite" in latest:
            texts = unseen_sentences(data)[:5000]
            models = {"hmmc": latest["crf"], "python-crfsuite": latest["crfsuite"]}
            entrants = {name: each(model.cut, texts) for name, model in models.items()}
            yield Case("cut with the CRF", entrants, sum(map(len, texts)), "chars")
