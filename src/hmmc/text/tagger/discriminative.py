"""Trains a tagger as a CRF, from nothing or from an earlier one."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmc._native.tagging.search import Workspace
from hmmc._native.tagging.views import scores_of
from hmmc.errors import InputError
from hmmc.storage import ModelFile
from hmmc.text.crf import Chain, Examples, Recipe, train_crf
from hmmc.text.dictionary import WordList
from hmmc.text.folds import split_folds
from hmmc.text.schemes import Scheme
from hmmc.text.tagger.blank import blank_model
from hmmc.text.tagger.examples import Featuriser
from hmmc.text.tagger.opening import EXACT, open_tables
from hmmc.text.tagger.packing import (
    Rows,
    pack_known,
    pack_rows,
    unpack_rows,
)
from hmmc.text.tagger.states import Numbers, States, observed_states
from hmmc.text.tagger.tokens import Sentence, check_one_form

Parts = Sequence[tuple[list[Sentence], float]]  # sentences, and their weight

_RECIPE = Recipe(
    epochs=8, rate=1, l1=0.2, dropout=0.1, margin=1.5, batch_tokens=1000, chain_rate=0.3, n_frozen=1
)
_UPDATE_RECIPE = Recipe(epochs=20, rate=1.0, l1=0.02, l2=0.3, margin=1.0, n_frozen=1)
_SMALLEST_SCORE = 0.03
_PIECE_TOKENS = 250
_RARE_SHARE = 0.01  # of the tokens


def train(
    parts: Parts,
    training: Mapping[str, Any],
    lexicon: WordList | None,
    held_out: list[Sentence] | None,
) -> ModelFile:
    sentences = _sentences_of(parts)
    if not sentences or held_out == []:
        raise InputError(
            f"cannot train a tagger on an empty {'held_out' if sentences else 'corpus'}"
        )
    check_one_form(sentence.n_fields for sentence in [*sentences, *(held_out or ())])
    observed, path = observed_states(sentences)
    moves = np.bincount(path[:-1] * len(observed) + path[1:], minlength=len(observed) ** 2)
    states = States.fitting(observed, moves.reshape(len(observed), -1), has_roles=True)
    folds = split_folds(parts, lambda each: tuple(each.tokens)) if states.scheme else [parts]
    parts = [part for fold in folds for part in fold]
    sentences = _sentences_of(parts)
    blank, readings = blank_model(list(map(_sentences_of, folds)), states, training, lexicon)

    featuriser = Featuriser(blank)
    examples = featuriser.examples(sentences, _gold(sentences, states), readings)
    unseen = None
    if held_out:
        unseen = featuriser.examples(held_out, _gold(held_out, states))
    options = {name: training[name] for name in ("epochs", "seed") if name in training}
    recipe = _recipe_for(examples, len(states.names) - 1, "resample" in training)
    recipe = recipe._replace(**options)
    transitions = np.where(states.legal_moves(), 0.0, -np.inf)
    # Only the ratios of the weights count, as the recipe is made for an average of 1.
    usual = np.average([weight for _, weight in parts], weights=[len(part) for part, _ in parts])
    examples = _weighted(examples, [(part, weight / usual) for part, weight in parts])
    rows, transitions = _fit(featuriser, examples, transitions, recipe, unseen)
    return blank.replace({}, {"transitions": transitions, **pack_rows(rows)})


def continue_training(file: ModelFile, parts: Parts) -> ModelFile:
    """Learn a correction to the old scores, and add it to the old rows."""
    sentences = _sentences_of(parts)
    if not sentences:
        return file
    settings = file.settings
    check_one_form([settings["n_fields"], *(sentence.n_fields for sentence in sentences)])
    scheme = Scheme(*settings["scheme"]) if settings["scheme"] else None
    states = States(settings["states"], scheme, scheme is not None)
    n_old = len(states.names)
    states = states.including(observed_states(sentences)[0])
    transitions = np.where(states.legal_moves(), 0.0, -np.inf)
    transitions[:n_old, :n_old] = np.reshape(file.array("transitions"), (n_old, n_old))

    workspace = Workspace(open_tables(file), *EXACT)
    old_scores = np.concatenate([scores_of(workspace, sentence.tokens) for sentence in sentences])
    offsets = np.pad(old_scores[:, 1:], [(0, 0), (0, len(states.names) - n_old)])
    templates, by_character = settings["templates"], settings["is_character_level"]
    general = [i for i, name in enumerate(templates) if not _is_specific(name, by_character)]
    featuriser = Featuriser(file, skipped=general)
    examples = featuriser.examples(sentences, _gold(sentences, states))._replace(offsets=offsets)
    rows, transitions = _fit(featuriser, _weighted(examples, parts), transitions, _UPDATE_RECIPE)
    arrays = {"transitions": transitions, **pack_rows(Rows.joined([unpack_rows(file), rows]))}
    if "pruned" not in settings:
        tokens = list(dict.fromkeys(token for sentence in sentences for token in sentence.tokens))
        arrays |= pack_known(tokens, settings["n_fields"], older=file)
    return file.replace(states.settings(), arrays)


def _recipe_for(examples: Examples, n_states: int, favours_rare: bool) -> Recipe:
    n_tokens = len(examples.gold)
    # A small corpus has time for more epochs, with smaller steps and more dropout.
    care = min(max(1.0, 200_000 / n_tokens), 2.0)
    # Each feature takes its own step, so many of them would overshoot together.
    crowding = max(1.0, len(examples.ids) / n_tokens / 30)
    # Asking less of a state that most tokens have, such as O, raises the recall of the others.
    shares = np.bincount(examples.gold, minlength=n_states) / n_tokens
    # Weights alone do little for a CRF, which soon fits its few rare examples at any weight.
    demands = np.sqrt(1 - shares) * (1 + favours_rare * (shares < _RARE_SHARE))
    return _RECIPE._replace(
        epochs=round(_RECIPE.epochs * care),
        rate=_RECIPE.rate / care / crowding,
        dropout=_RECIPE.dropout * care,
        margin=(_RECIPE.margin * demands).astype(np.float32),
    )


def _is_specific(template: str, by_character: bool) -> bool:
    """Whether a few sentences can change its rows without harm to other text."""
    if by_character:
        return "word[0]" in template and template.count("word") > 1
    return "word[0]" in template or "token[0]" in template


def _sentences_of(parts: Parts) -> list[Sentence]:
    return [sentence for part, _ in parts for sentence in part]


def _gold(sentences: list[Sentence], states: States) -> Numbers:
    """The trainer's number of each token's state, which leaves out the boundary."""
    observed, path = observed_states(sentences)
    states = states.including(observed)  # held-out sentences may have new tags
    path = states.numbers(observed)[path]
    if states.scheme and not states.legal_moves()[path[:-1], path[1:]].all():
        # A slip, such as a needless B in IOB1, is a path that the model cannot take.
        recode = states.scheme.recode
        return _gold([Sentence(s.tokens, recode(s.tags), s.n_fields) for s in sentences], states)
    return np.asarray(path[path != 0] - 1)


def _weighted(examples: Examples, parts: Parts) -> Examples:
    weights = np.repeat([weight for _, weight in parts], [len(part) for part, _ in parts])
    return examples._replace(weights=weights)


def _in_pieces(examples: Examples, chain: Chain) -> Examples:
    """Cut very long sentences where one could end, as a few of them would make too few steps."""
    lengths, gold, firsts = examples.lengths, examples.gold, np.cumsum(examples.lengths)
    firsts -= lengths
    can_start = np.isfinite(chain.start[gold] + chain.end[np.roll(gold, 1)])
    places = np.flatnonzero(can_start & np.repeat(lengths > 2 * _PIECE_TOKENS, lengths))
    starts = np.union1d(firsts, places[np.diff(places // _PIECE_TOKENS, prepend=-1) > 0])
    assert examples.weights is not None
    weights = examples.weights[np.searchsorted(firsts, starts, "right") - 1]
    return examples._replace(lengths=np.diff(starts, append=len(gold)), weights=weights)


def _fit(
    featuriser: Featuriser,
    examples: Examples,
    transitions: NDArray[np.float64],
    recipe: Recipe,
    held_out: Examples | None = None,
) -> tuple[Rows, NDArray[np.float32]]:
    first = Chain(transitions[0, 1:], transitions[1:, 1:].copy(), transitions[1:, 0].copy())
    examples = _in_pieces(examples, first)
    weights, last = train_crf(examples, len(featuriser.keys) + 1, first, recipe, held_out)
    trained = transitions.astype(np.float32)
    trained[0, 1:], trained[1:, 1:], trained[1:, 0] = last
    features, states = np.nonzero(np.abs(weights) > _SMALLEST_SCORE)
    counts = np.bincount(examples.ids, minlength=len(weights))[features]
    return Rows(
        featuriser.keys[features - 1], states + 1, weights[features, states], counts
    ), trained
