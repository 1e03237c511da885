"""A corpus's counts in the terms that estimation uses: final states, merged tokens and symbols."""

import numpy as np

from hmmc.text.counts import Counts, tally, unpack
from hmmc.text.smoothing import n_copies
from hmmc.text.tagger.counting import counted_tokens
from hmmc.text.tagger.opening import unknown_token
from hmmc.text.tagger.packing import atoms_of
from hmmc.text.tagger.states import Numbers, States
from hmmc.text.tagger.templates import atom_number

# A token seen less often shares a symbol with its group. A tuple's group says much more.
_FREQUENT_WORD, _FREQUENT_TUPLE = 4, 30


class TaggedEvents:
    """`pairs` and `moves` are columns by term: an outcome, and then ever less useful conditions.

    The `seen_` arrays list each distinct token and state, in that order.
    A `cutoff` above 0 asks for a smaller model, without the tokens and affixes seen less often.
    """

    def __init__(self, counts: Counts, is_textbook: bool, cutoff: float) -> None:
        self.cutoff = cutoff
        token_numbers = self._read_tokens(counts)
        state_numbers = self._read_states(counts, has_roles=not is_textbook)
        keys, self.pair_counts = counts.tables["pairs"]
        previous_token, previous, state, token = unpack(keys, counts.layouts["pairs"])
        self.unit = n_copies(self.pair_counts)
        self._count_tokens(token_numbers[token], state_numbers[state])
        self._group_rare_tokens(is_textbook)

        def history(previous_token: Numbers, previous: Numbers) -> dict[str, Numbers]:
            symbols = self.symbols[token_numbers[previous_token]] * (previous != 0)
            return {"tag[-1]": state_numbers[previous]} | (
                {} if is_textbook else {"symbol[-1]": symbols}
            )

        self.pairs = {
            "symbol[0]": self.symbols[token_numbers[token]],
            "tag[0]": state_numbers[state],
        }
        self.pairs |= history(previous_token, previous)
        self.moves = {term: column for term, column in self.pairs.items() if term != "symbol[0]"}
        self.move_counts = self.pair_counts
        if "triples" in counts.tables:
            keys, self.move_counts = counts.tables["triples"]
            earliest, previous_token, previous, state = unpack(keys, counts.layouts["triples"])
            self.moves = {"tag[0]": state_numbers[state], **history(previous_token, previous)}
            self.moves["tag[-2]"] = state_numbers[earliest]

    def _read_tokens(self, counts: Counts) -> Numbers:
        tokens, self.n_fields = counted_tokens(counts)
        tokens = [*tokens, unknown_token(self.n_fields)]
        atoms = atoms_of(tokens, self.n_fields)
        # Full-width and half-width forms have one hash, and become one token.
        self.hashes, firsts, numbers = np.unique(
            atoms[:, atom_number("token")], return_index=True, return_inverse=True
        )
        self.tokens, self.atoms = [tokens[i] for i in firsts.tolist()], atoms[firsts]
        self.unknown = numbers[-1]
        return numbers

    def _read_states(self, counts: Counts, has_roles: bool) -> Numbers:
        observed = counts.vocabularies["states"]
        keys, pair_counts = counts.tables["pairs"]
        _, previous, state, _ = unpack(keys, counts.layouts["pairs"])
        moves = np.bincount(previous * len(observed) + state, pair_counts, len(observed) ** 2)
        self.states = States.fitting(observed, moves.reshape(len(observed), -1), has_roles)
        self.n_states = len(self.states.names)
        return self.states.numbers(observed)

    def _count_tokens(self, tokens: Numbers, states: Numbers) -> None:
        places = (tokens * self.n_states + states).astype(np.uint64)
        places, self.seen_counts = tally(places[states != 0], self.pair_counts[states != 0])
        self.seen_tokens, self.seen_states = np.divmod(places.astype(np.intp), self.n_states)
        self.token_counts = (
            np.bincount(self.seen_tokens, self.seen_counts, len(self.tokens)) / self.unit
        )
        self.is_known = self.token_counts > 0
        self.is_known[self.unknown] = True
        self.is_kept = self.is_known & (self.token_counts >= self.cutoff - 1)

    def _group_rare_tokens(self, is_textbook: bool) -> None:
        threshold = 0 if is_textbook else _FREQUENT_WORD if self.n_fields == 1 else _FREQUENT_TUPLE
        self.is_frequent = self.token_counts >= max(threshold, 4 * self.cutoff)
        self.is_frequent[self.unknown] = True
        symbols = np.where(self.is_frequent, self.hashes, self.atoms[:, atom_number("group")])
        # Symbol 0 is the space before a sentence, whose atoms are 0.
        self.symbol_atoms, numbers = np.unique(
            np.append(symbols, np.uint64(0)), return_inverse=True
        )
        self.symbols = numbers[:-1]
