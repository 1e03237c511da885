"""Awkward text and forged models, and the calls to try on them. tools/fuzz.py uses these too.

`draw(n)` gives any whole number below n.
"""

import json
import math
import pickle
from contextlib import suppress
from itertools import pairwise

import numpy as np
import tiny_models

import hmmc
from hmmc.storage import ModelFile

PIECES = [
    *["http://", "www.", "a://", "ｈｔｔｐ：／／", "li.si@", "a.com"],
    *["2017-09-01", "2017/9/", "1,234"],
    *["研究", "生命", "上海的", "很赞", "生们", "12本", "\r\n", "New", "York", "'s"],
    *"aZé09９Ａ我的书㐀𠀀.,:;@-_/%‰'’()[]?#，。．： \t\n\r\0\x1f\x85\xa0\u3000\u2028\ufeff",
    *"\u0301\u200d\ufe0f\u20e3\u094d\u0915\u0600\u1100\u1161\u11a8\ud800\uffff\U0010ffff",
    *"👨❤🏽🇨🇳\U000e0067",
]
PATTERNS = [r"\d+本", r".", r"\s+\S", r"\W+", r"[a-z]*", r"(?s).{3}", r"\b|$"]
ODD_VALUES = [
    *[None, True, "", "x", "crf", "hmm", "six", "full", "((", [], {}, [[]], [0], {"": 0}],
    *[-1, 0, 1, 2, 3, 64, 2049, 2**31, -(2**63), 10**30, 0.5, 1e-320, 3e38, math.inf, math.nan],
]


def draw_text(draw, most_pieces):
    """Now and then a piece repeats until it crosses the edge of one of the decoder's blocks."""
    pieces = [draw(len(PIECES) + 4) for _ in range(draw(most_pieces))]
    return "".join(
        (PIECES[piece] if piece < len(PIECES) else chr(draw(0x110000)))
        * (1 if draw(32) < 31 else draw(300))
        for piece in pieces
    )


def add_user_words(segmenter, text, draw):
    for _ in range(draw(12)):
        start = draw(len(text) + 1)
        word = text[start : start + 1 + draw([2, 4, 9, 255][draw(4)])].strip() or "研究生"
        match draw(8):
            case 0 | 1:
                segmenter.remove_word(word)
            case 2:
                segmenter.load_dictionary([word], force=False)
            case 3:
                segmenter.add_pattern(PATTERNS[draw(len(PATTERNS))])
            case _:
                segmenter.add_word(word, 10 ** draw(20), "n")


def check_cuts(segmenter, text):
    words = segmenter.cut(text)
    assert "".join(words) == text
    assert all(words)
    spans = segmenter.spans(text)
    assert [text[start:end] for start, end in spans] == words
    assert all(end == start for (_, end), (start, _) in pairwise(spans))
    assert segmenter.cut_batch(["", text]) == [[], words]
    assert list(segmenter.spans_batch([text]).ends) == [end for _, end in spans]
    assert "".join(segmenter.cut_joined(text).split()) == "".join(text.split())


def forged(file, draw):
    """The file with a setting or an array changed, and with checksums to match."""
    settings = json.loads(json.dumps(file.settings))
    # Each array gets an allocation of its own, whose ends a sanitizer can watch.
    arrays = {key: np.array(file.array(key)).reshape(file.shape(key)) for key in file}
    key = sorted(arrays)[draw(len(arrays))]
    if draw(3) == 0:
        _change_value(settings, draw)
    elif draw(32) == 31:
        del arrays[key]
    else:
        arrays[key] = np.array(_changed_array(arrays[key], draw))
    return ModelFile.pack(file.kind, settings, arrays)


def _change_value(container, draw):
    keys = list(container) if isinstance(container, dict) else range(len(container))
    if not keys:
        return
    key = keys[draw(len(keys))]
    if isinstance(container[key], dict | list) and draw(4):
        _change_value(container[key], draw)
    elif isinstance(container[key], str) and draw(2):
        place = draw(len(container[key]) + 1)
        container[key] = container[key][:place] + chr(32 + draw(96)) + container[key][place + 1 :]
    elif (choice := draw(8)) == 0:
        del container[key]
    else:
        others = [container[key] for key in keys] if choice == 1 else ODD_VALUES
        container[key] = json.loads(json.dumps(others[draw(len(others))]))


def _changed_array(array, draw):
    with suppress(ValueError):
        if array.dtype == np.uint8 and isinstance(held := json.loads(bytes(array)), dict | list):
            _change_value(held, draw)
            return memoryview(json.dumps(held).encode())
    array = np.atleast_1d(array)
    match draw(12) if array.size else 0:
        case 0:
            return np.resize(array, (draw(2 * len(array) + 2), *array.shape[1:]))
        case 1:
            return array.ravel()
        case 2:
            return array.astype(bool).astype("BHIQhifd"[draw(8)])
        case 3:
            return np.random.default_rng(draw(256)).permutation(array)
    places = slice(draw(array.size), None, array.size if draw(4) else 1 + draw(3))
    if array.dtype.kind == "f":
        array.ravel()[places] = [0, -1, 1e-38, 3e38, -3e38, np.inf, -np.inf, np.nan][draw(8)]
    else:
        bits = array.ravel().view(f"u{array.itemsize}")
        flips = (1 + draw(255)) << draw(8 * array.itemsize)
        bits[places] ^= bits.dtype.type(flips % 256**array.itemsize)
    return array


def decoding_calls(model):
    """What a program in production would ask of the model."""
    if isinstance(model, hmmc.Segmenter):
        return [lambda: check_cuts(model, tiny_models.TEXT + "".join(PIECES))]
    if isinstance(model, hmmc.Tagger):
        tokens = tiny_models.tokens_for(model)
        return [
            lambda: model.tag_batch([tokens * 8, [], tokens[:1]]),
            lambda: model.tag(tokens, {1: model.tags[0]}, exact=True),
            lambda: model.scheme and model.entities(tokens),
        ]
    X, inputs = tiny_models.observations(model), tiny_models.inputs_for(model)
    return [lambda: model.decode(X, **inputs), lambda: model.predict_proba(X, **inputs)]


def other_calls(model):
    calls = [
        lambda: repr(model),
        lambda: tiny_models.answer(model),
        lambda: pickle.loads(pickle.dumps(model)),
    ]
    if isinstance(model, hmmc.Segmenter):
        text, corpus = tiny_models.TEXT, tiny_models.WORDS[-1:]
        calls.append(lambda: model.cut_for_search(text))
    elif isinstance(model, hmmc.Tagger):
        text = tiny_models.tokens_for(model)
        corpus = [[(token, model.tags[-1]) for token in text]]
    else:
        return [*calls, lambda: model.sample(3, **tiny_models.inputs_for(model, 3))]
    return [
        *calls,
        lambda: model.nbest(text, 3),
        lambda: str(model.explain(text)),
        lambda: str(model.inspect()),
        lambda: str(model.drift([text])),
        lambda: model.evaluate(corpus),
        lambda: model.update(corpus),
        lambda: model.merge(model),
        lambda: tiny_models.pruned(model),
    ]
