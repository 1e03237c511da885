"""Each state emits one symbol of an alphabet."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np

from hmmc import engine
from hmmc.engine.arrays import Floats, Integers, Numbers
from hmmc.errors import InputError, InputTypeError
from hmmc.hmm import checks, kmeans
from hmmc.hmm.arrays import dirichlet_mode, draw, normalise
from hmmc.hmm.names import Names, names_or_none
from hmmc.hmm.parts import EmissionPart, Parameters, ScorerBinder, Totals
from hmmc.hmm.starting import Guess

# A larger number is an id or a hash, and a table up to it would exhaust memory.
MAX_SYMBOLS = 2**24
# How many of the commonest symbols the first start tells apart.
_N_COMMON = 200


@dataclass(frozen=True)
class Categorical(EmissionPart):
    n_states: int
    prior: Any
    n_symbols: int | None
    symbols: Names | None

    @property
    def letters(self) -> Mapping[str, str]:
        return {"emissionprob_": "e"}

    def read(self, X: Any) -> Numbers:
        if self.symbols is not None:
            codes = self.symbols.encode("X", X)
            return np.where(codes < 0, np.nan, codes) if codes.min(initial=0) < 0 else codes
        if type(X) is not np.ndarray or X.dtype.kind != "i":
            X = _symbol_numbers(X)
        # One row of symbols is a sequence too, as in hmmlearn.
        return X[0] if X.ndim == 2 and len(X) == 1 else checks.column("X", X)

    def width(self, X: Numbers) -> int:
        codes = checks.codes("X", X, 0, self.n_symbols or MAX_SYMBOLS)
        return self.n_symbols or int(codes.max(initial=0)) + 1

    def rows(self, X: Numbers) -> Floats:
        return X[:, None].astype(np.float64)

    def check(self, parameters: Parameters) -> Parameters:
        shape = (self.n_states, self.n_symbols or "n_features")
        table = checks.probabilities("emissionprob_", parameters["emissionprob_"], shape)
        return {"emissionprob_": table}

    def initial(self, guess: Guess) -> Parameters:
        """Each state favours the symbols of its rows, among frequencies tilted at random."""
        symbols = guess.X[:, 0].astype(np.int64)
        frequencies = np.bincount(symbols, minlength=guess.n_features) + 0.5
        tilts = guess.rng.exponential(size=(self.n_states, guess.n_features))
        states = guess.states
        if guess.first and (states < 0).all():
            states = _states_by_company(symbols, guess)
        labelled = states >= 0
        counts = np.zeros(tilts.shape)
        np.add.at(counts, (states[labelled], symbols[labelled]), 1)
        # A tenth of tilt keeps every symbol possible, and states that share their rows apart.
        weights = 1 + 0.1 * counts.sum(axis=1, keepdims=True)
        return {"emissionprob_": normalise(counts + weights * normalise(frequencies * tilts))}

    def compile(self, parameters: Parameters) -> ScorerBinder:
        scorer = engine.Categorical(parameters["emissionprob_"])
        return lambda X, inputs: (scorer, X)

    def m_step(self, parameters: Parameters, totals: Totals, free: Set[str]) -> Parameters:
        old = parameters["emissionprob_"]
        prior = checks.prior("emissionprob_prior", self.prior, old.shape)
        return {"emissionprob_": dirichlet_mode(totals.emissions, prior, old)}

    def n_free(self, parameters: Parameters) -> int:
        (table,) = (parameters[name] for name in self.letters)
        return table[..., 1:].size

    def expected(self, parameters: Parameters, inputs: Any) -> Floats:
        return parameters["emissionprob_"]

    def sample(
        self, parameters: Parameters, states: Integers, inputs: Any, rng: np.random.Generator
    ) -> Numbers:
        return self.write(draw(parameters["emissionprob_"], states, rng))

    def write(self, codes: Integers) -> Numbers:
        """A column of symbols, as the user knows them."""
        return (codes if self.symbols is None else self.symbols.decode(codes))[:, None]


def _states_by_company(symbols: Integers, guess: Guess) -> Integers:
    """Symbols that have similar neighbours share a state. Rare symbols count as one."""
    following = guess.following[:, 0]
    paired = ~np.isnan(following)
    frequencies = np.bincount(np.append(symbols, following[paired]).astype(np.int64))
    ranks = np.minimum((-frequencies).argsort(kind="stable").argsort(), _N_COMMON)
    pairs = np.full((ranks.max() + 1,) * 2, 1 / (ranks.max() + 1))
    np.add.at(pairs, (ranks[symbols[paired]], ranks[following[paired].astype(np.int64)]), 1)
    # Each symbol weighs by its frequency, yet there are far fewer points to cluster than rows.
    copies = np.ceil(np.bincount(ranks[symbols], minlength=len(pairs)) * 500 / len(symbols))
    owners = np.arange(len(pairs)).repeat(copies.astype(np.int64))
    points, unknown = _correspondence(pairs, guess.n_states)[owners], np.full(len(owners), -1)
    states = np.zeros(len(pairs), np.int64)
    states[owners] = kmeans.cluster(points, unknown, guess.n_states, guess.rng, thorough=True)
    return states[ranks[symbols]]


def _correspondence(pairs: Floats, n_states: int) -> Floats:
    """A point for each symbol, by correspondence analysis of the table of adjacent pairs."""
    before, after = pairs.sum(axis=1, keepdims=True), pairs.sum(axis=0, keepdims=True)
    left, _, right = np.linalg.svd(pairs / np.sqrt(before * after))
    # The first axis only repeats the frequencies.
    axes = slice(1 if len(pairs) > 1 else 0, max(n_states, 2))
    return np.hstack([(left / np.sqrt(before))[:, axes], (right / np.sqrt(after)).T[:, axes]])


def alphabet(n_features: object, symbols: object) -> tuple[int | None, Names | None]:
    """The number of symbols, if the settings fix it, and their names, if they have any."""
    names = names_or_none("symbols", symbols)
    size = None if n_features is None else checks.integer("n_features", n_features, 1)
    if names is None:
        return size, None
    if size not in (None, len(names)):
        raise InputError(f"there are {len(names)} symbols, but n_features is {size}")
    return len(names), names


def _symbol_numbers(X: Any) -> Numbers:
    try:
        return checks.numbers("X", X)
    except (InputError, InputTypeError) as error:
        raise type(error)(f"{error}; for named symbols, list them in `symbols`") from None
