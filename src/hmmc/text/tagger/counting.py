"""Counts the events of tagged sentences."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from hmmc.errors import InputError
from hmmc.text.counts import Counts, Events, Field, Layout, pack, unpack
from hmmc.text.tagger.states import STATE_BITS, number_items, observed_states
from hmmc.text.tagger.tokens import Sentence, check_one_form

_TOKEN, _STATE = Field(21, "tokens"), Field(STATE_BITS, "states")
_LAYOUTS = {
    "pairs": [_TOKEN, _STATE, _STATE, _TOKEN],  # token[-1] tag[-1] tag[0] token[0]
    "triples": [_STATE, _TOKEN, _STATE, _STATE],  # tag[-2] token[-1] tag[-1] tag[0]
}


def layouts(training: Mapping[str, Any]) -> dict[str, Layout]:
    return {name: _LAYOUTS[name] for name in list(_LAYOUTS)[: training["order"]]}


def count(sentences: Sequence[Sentence], training: Mapping[str, Any]) -> Counts:
    n_fields = sentences[0].n_fields
    if n_fields == 0:
        raise InputError("only method='crf' can learn from tokens that are dicts of features")
    names, states = observed_states(sentences)
    vocabulary, tokens = number_items([sentence.tokens for sentence in sentences], "")
    if n_fields > 1:
        vocabulary[1:] = map(json.dumps, vocabulary[1:])
    previous_tokens = tokens[:-1] * (training["method"] == "hmm")
    before_previous = np.append(0, states[:-2]) * (states[:-1] != 0)
    columns = {
        "pairs": [previous_tokens, states[:-1], states[1:], tokens[1:]],
        "triples": [before_previous, previous_tokens, states[:-1], states[1:]],
    }
    used = layouts(training)
    vocabularies = {"tokens": vocabulary, "states": names, "fields": [str(n_fields)]}
    return Counts.collect(
        vocabularies, used, {name: pack(columns[name], used[name]) for name in used}
    )


def of_known_tokens(counts: Counts, knows: Callable[[Any], bool]) -> Counts:
    """Without the pairs that end in any other token."""
    keys, pair_counts = counts.tables["pairs"]
    _, _, state, token = unpack(keys, counts.layouts["pairs"])
    is_kept = np.array([knows(each) for each in counted_tokens(counts)[0]])[token] | (state == 0)
    tables = {**counts.tables, "pairs": Events(keys[is_kept], pair_counts[is_kept])}
    return Counts(counts.vocabularies, counts.layouts, tables, counts.heaviest)


def counted_tokens(counts: Counts) -> tuple[list[Any], int]:
    """The vocabulary as tokens, and their number of fields. The first may be a mere placeholder."""
    check_one_form(map(int, counts.vocabularies["fields"]))
    n_fields = int(counts.vocabularies["fields"][0])
    tokens = counts.vocabularies["tokens"]
    if n_fields == 1:
        return tokens, 1
    return [("",) * n_fields, *map(tuple, json.loads(f"[{','.join(tokens[1:])}]"))], n_fields
