"""Estimates a generative tagger from counts. With `symbol` a token, or its group if it is rare:

    hmm       P(tag | tag[-1], symbol[-1], tag[-2]) P(symbol | tag, tag[-1], symbol[-1])
              P(token | symbol, tag)
    textbook  P(tag | tag[-1], tag[-2]) P(token | tag)

Each factor forgets its conditions from the right. The logarithm of such an estimate is that of
its base, plus a back-off weight for each context seen, plus a gain for each event seen.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from hmmc._native.tagging.search import Workspace
from hmmc._native.tagging.views import scores_of
from hmmc.errors import InputError
from hmmc.storage import ModelFile
from hmmc.text.counts import Counts, Field, Floats, Keys, pack, tally, unpack
from hmmc.text.options import added_count
from hmmc.text.smoothing import smooth
from hmmc.text.tagger.events import TaggedEvents
from hmmc.text.tagger.opening import EXACT, open_tables
from hmmc.text.tagger.packing import FREQUENT, KNOWN, Columns, Scores, pack_samples, pack_values
from hmmc.text.tagger.spelling import add_spelling, normalise_spelling
from hmmc.text.tagger.states import Numbers
from hmmc.text.tagger.tokens import are_characters


def estimate(
    counts: Counts, training: Mapping[str, Any], cutoff: float = 0
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The settings and arrays of a model."""
    estimator = _Estimator(counts, training, cutoff)
    estimator.add_emissions()
    estimator.add_transitions()
    return estimator.settings(), estimator.arrays()


class _Estimator:
    def __init__(self, counts: Counts, training: Mapping[str, Any], cutoff: float) -> None:
        self.training = training
        self.is_textbook = training["method"] == "textbook"
        self.events = events = TaggedEvents(counts, self.is_textbook, cutoff)
        self.scores = Scores(events.n_states)
        familiarity = np.where(events.is_frequent, FREQUENT, KNOWN) * events.is_kept
        self.word_tables = pack_values("tokens", events.hashes, familiarity) | pack_values(
            "lexicon"
        )
        self.word_tables |= pack_samples(events.tokens, events.token_counts)
        self.is_character_level = are_characters(events.tokens, events.token_counts.tolist())

    def settings(self) -> dict[str, Any]:
        return self.events.states.settings() | {
            "templates": list(self.scores.templates),
            "n_fields": self.events.n_fields,
            "longest_phrase": 0,
            "is_character_level": self.is_character_level,
            "pruning": self.events.states.pruning(is_crf=False),
        }

    def arrays(self) -> dict[str, Any]:
        return self.scores.arrays() | self.word_tables

    def add_emissions(self) -> None:
        events = self.events
        prior = add_spelling(self.scores, events)
        # The decoder itself sums the spelling rows, so that what is normalised is what it will see.
        draft = ModelFile.pack(
            "tagger", {"training": self.training, **self.settings()}, self.arrays()
        )
        spelling_rows = partial(scores_of, Workspace(open_tables(draft), *EXACT))
        token_base, symbol_base = normalise_spelling(
            self.scores, events, prior, spelling_rows, unknown_is_common=not self.is_textbook
        )
        seen = {"symbol[0]": events.symbols[events.seen_tokens], "tag[0]": events.seen_states}
        columns, counts = _where(events.pairs, events.pair_counts, events.pairs["tag[0]"] != 0)
        if self.is_textbook:
            columns = {term: columns[term] for term in seen}
        elif not events.states.scheme:
            self._add_hints(columns, counts)
        n_symbols = np.count_nonzero(np.bincount(events.symbols[events.is_known]))
        self._add_factor(columns, counts, int(n_symbols), self._finder(seen, symbol_base))

        is_rare = ~events.is_frequent[events.seen_tokens]
        if is_rare.any():
            seen = {"token[0]": events.seen_tokens, **seen}
            base = self._finder(
                {term: seen[term] for term in ("token[0]", "tag[0]")}, token_base / symbol_base
            )
            n_rare = int(np.count_nonzero(~events.is_frequent))
            self._add_factor(*_where(seen, events.seen_counts, is_rare), n_rare, base, shortest=2)

    def add_transitions(self) -> None:
        moves, counts = self.events.moves, self.events.move_counts
        legal = self.events.states.legal_moves()
        prior = np.bincount(moves["tag[0]"], counts, len(legal)) / self.events.unit + 1
        base = legal.astype(np.float64)
        base *= prior if added_count(self.training["smoothing"]) is None else 1.0
        base /= base.sum(axis=1, keepdims=True)
        self._add_factor(
            *_where(moves, counts, legal[moves["tag[-1]"], moves["tag[0]"]]),
            n_outcomes=len(legal),
            base=lambda columns: base[columns["tag[-1]"], columns["tag[0]"]],
            drop_singletons="symbol[-1]" in moves and "tag[-2]" in moves,
        )
        # Moving the prior into the rows changes no path's score, and lets a token's rows alone
        # tell which states it is likely to take.
        log_prior = np.log(prior / prior.sum())
        log_prior[0] = 0
        self.scores.add({"tag[0]": np.arange(len(prior))}, log_prior)
        with np.errstate(divide="ignore"):
            self.scores.transitions += np.log(base) - log_prior

    def _add_hints(self, pairs: Columns, counts: Floats) -> None:
        """Kneser-Ney's rows count contexts, which hides how sure a frequent token's state is."""
        if self.training["smoothing"] != "kneser-ney":
            return
        n_states = self.events.n_states
        places = (pairs["symbol[0]"] * n_states + pairs["tag[0]"]) * n_states + pairs["tag[-1]"]
        places, counts = tally(places.astype(np.uint64), counts)
        places, groups = np.unique(places.astype(np.intp) // n_states, return_inverse=True)
        per_context = np.bincount(groups, counts) / np.bincount(groups) / self.events.unit
        symbols, states = np.divmod(places, n_states)
        is_token = np.isin(symbols, self.events.symbols[self.events.is_frequent])
        self._add({"symbol[0]": symbols, "hint[0]": states}, np.log(per_context.clip(1)) * is_token)

    def _add_factor(
        self,
        columns: Columns,
        counts: Floats,
        n_outcomes: int,
        base: Callable[[Columns], Floats],
        shortest: int = 1,
        drop_singletons: bool = False,
    ) -> None:
        """Add P(first column | the others), whose `shortest` context backs off to `base`."""
        terms = list(columns)
        widths = [max(1, int(column.max(initial=0)).bit_length()) for column in columns.values()]
        if sum(widths) > 64:
            raise InputError("the corpus has too many distinct tokens and tags for one model")

        def split(keys: Keys, first: int, end: int) -> dict[str, Numbers]:
            fields = unpack(keys, [Field(bits) for bits in reversed(widths[first:end])])
            return dict(zip(terms[first:end], reversed(fields), strict=True))

        keys = pack(list(columns.values())[::-1], [Field(bits) for bits in reversed(widths)])
        ends = range(shortest + 1, len(terms) + 1)
        levels = smooth(
            tally(keys, counts),
            widths[0],
            [sum(widths[1:end]) for end in ends],
            n_outcomes,
            self.training["smoothing"],
            lambda keys: base(split(keys, 0, ends[0])),
            drop_singletons or (self.events.cutoff > 0 and "symbol[-1]" in terms),
        )
        for end, level in zip(ends, levels, strict=True):
            self._add(split(level.keys, 0, end), level.gains)
            self._add(split(level.contexts, 1, end), np.log(level.backoffs))

    def _add(self, columns: Columns, scores: Floats) -> None:
        hashed = dict(columns)
        for term in hashed.keys() & {"symbol[-1]", "symbol[0]"}:
            hashed[term] = self.events.symbol_atoms[columns[term]]
        if "token[0]" in hashed:
            scores = scores * self.events.is_kept[columns["token[0]"]]
            hashed["token[0]"] = self.events.hashes[columns["token[0]"]]
            del hashed["symbol[0]"]  # which follows from the token
        self.scores.add(hashed, scores)

    def _finder(self, known: Columns, values: Floats) -> Callable[[Columns], Floats]:
        """Finds `values` by an outcome and a state, the two columns of `known`."""

        def places(columns: Columns) -> Numbers:
            outcomes, states = (columns[term] for term in known)
            return np.asarray(outcomes * self.events.n_states + states)

        ordered, firsts = np.unique(places(known), return_index=True)
        return lambda columns: values[firsts[np.searchsorted(ordered, places(columns))]]


def _where(columns: Columns, counts: Floats, chosen: Any) -> tuple[Columns, Floats]:
    return {term: column[chosen] for term, column in columns.items()}, counts[chosen]
