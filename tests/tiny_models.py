"""One tiny model of each kind, trained on text written for these tests, and what to ask of it."""

import numpy as np
from segmenter_sample import SENTENCES as WORDS

import hmmc
from hmmc import hmm

TAGGED = [
    [tuple(item.split("/")) for item in line.split()]
    for line in """
the/DET dog/NOUN barks/VERB ./PUNCT
a/DET cat/NOUN sleeps/VERB on/ADP the/DET mat/NOUN ./PUNCT
Anna/PROPN walks/VERB the/DET old/ADJ dog/NOUN ./PUNCT
the/DET walks/NOUN are/VERB long/ADJ ./PUNCT
she/PRON reads/VERB a/DET book/NOUN in/ADP New/PROPN York/PROPN ./PUNCT
they/PRON book/VERB a/DET room/NOUN ./PUNCT
Tom/PROPN Lee/PROPN feeds/VERB the/DET cat/NOUN ./PUNCT
the/DET room/NOUN is/VERB small/ADJ ./PUNCT
he/PRON walks/VERB to/ADP York/PROPN ./PUNCT
a/DET small/ADJ bird/NOUN sings/VERB in/ADP the/DET garden/NOUN ./PUNCT
she/PRON likes/VERB the/DET old/ADJ garden/NOUN ./PUNCT
Anna/PROPN Lee/PROPN reads/VERB in/ADP the/DET room/NOUN ./PUNCT
""".strip().splitlines()
]
NAMES = [
    [
        (word, "O" if tag != "PROPN" else "I-NAME" if before == "PROPN" else "B-NAME")
        for (word, tag), (_, before) in zip(sentence, [("", ""), *sentence], strict=False)
    ]
    for sentence in TAGGED
]
TEXT = "研究生们在上海的图书馆买了12本Python书， 很赞。"
TOKENS = ["Tom", "Lee", "walks", "a", "strange", "dog", "in", "New", "York", "."]
SERIES = np.array([[0, 3], [1, 2], [0, 3], [2, 1], [3, 0], [2, 1], [3, 0], [1, 2]])


def with_user_words(segmenter):
    segmenter.add_word("上海的", 3, "ns")
    segmenter.remove_word("很赞")
    segmenter.load_dictionary(["生们"], force=False)
    segmenter.add_pattern(r"\d+本")
    return segmenter


def pruned(model):
    return model.compress(model.compress(10**9).inspect().n_bytes - 1)


def as_tuples(tokens):
    return [(token, token[-1]) for token in tokens]


def as_dicts(tokens):
    return [{"word": token, "length": len(token) / 10} for token in tokens]


def retokenised(convert):
    return [
        list(zip(convert(tokens), tags, strict=True))
        for tokens, tags in (zip(*sentence, strict=True) for sentence in NAMES)
    ]


def observations(model):
    return SERIES[:, :1] if isinstance(model, hmm.CategoricalHMM) else SERIES


def fitted(model_class, **settings):
    model = model_class(n_components=2, n_iter=2, random_state=0, **settings)
    return model.fit(observations(model), **inputs_for(model))


def inputs_for(model, n_steps=None):
    return {"inputs": SERIES[:n_steps, 1:] / 2} if isinstance(model, hmm.InputOutputHMM) else {}


RECIPES = {
    "segmenter-textbook": lambda: hmmc.Segmenter.train(WORDS[:6], "textbook", tag_set="six"),
    "segmenter-hmm": lambda: with_user_words(hmmc.Segmenter.train(WORDS[:6])),
    "segmenter-crf": lambda: hmmc.Segmenter.train(WORDS[:4], "crf", lexicon=["很赞"], epochs=2),
    "segmenter-pruned": lambda: pruned(hmmc.Segmenter.train(WORDS[:6])),
    "tagger-textbook": lambda: hmmc.Tagger.train(TAGGED, "textbook"),
    "tagger-hmm": lambda: hmmc.Tagger.train(TAGGED),
    "tagger-tuples": lambda: hmmc.Tagger.train(retokenised(as_tuples)),
    "tagger-crf": lambda: hmmc.Tagger.train(NAMES, "crf", lexicon=[("New York", 5, "ns")]),
    "tagger-dicts": lambda: hmmc.Tagger.train(retokenised(as_dicts), "crf"),
    "tagger-pruned": lambda: pruned(hmmc.Tagger.train(TAGGED)),
    "categorical": lambda: fitted(hmm.CategoricalHMM, order=2, state_names=["low", "high"]),
    "gaussian": lambda: fitted(hmm.GaussianHMM, covariance_type="diag"),
    "mixture": lambda: fitted(hmm.GMMHMM, n_mix=2, covariance_type="full"),
    "poisson": lambda: fitted(hmm.PoissonHMM),
    "multinomial": lambda: fitted(hmm.MultinomialHMM),
    "input-output": lambda: fitted(hmm.InputOutputHMM, input_type="real"),
}


def tokens_for(tagger):
    return {0: as_dicts, 1: list}.get(tagger.n_fields, as_tuples)(TOKENS)


def answer(model):
    """A best path, and some numbers that depend on all the other paths."""
    if isinstance(model, hmmc.Segmenter):
        return model.cut(TEXT), [probability for _, probability in model.confidences(TEXT)]
    if isinstance(model, hmmc.Tagger):
        tokens = tokens_for(model)
        return model.tag(tokens), [max(each.values()) for each in model.probabilities(tokens)]
    X, inputs = observations(model), inputs_for(model)
    return np.asarray(model.predict(X, **inputs)).tolist(), [model.score(X, **inputs)]


def batch_answer(model):
    """The answer to enough work for two threads."""
    if isinstance(model, hmmc.Segmenter):
        return model.cut_batch([TEXT * 10] * 100, n_threads=2)
    if isinstance(model, hmmc.Tagger):
        return model.tag_batch([tokens_for(model) * 10] * 100, n_threads=2)
    X = np.tile(observations(model), (20_000, 1))
    return model.set_params(n_threads=2).score_each(X, [800] * 200).tolist()
