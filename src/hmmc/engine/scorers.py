"""Emission models, compiled: each gives a step's scores and sums what its M-step needs."""

from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from hmmc._native.kernels import cpu, driver
from hmmc.engine.arrays import (
    FLOAT32,
    FLOAT64,
    INT32,
    INT64,
    Floats,
    Numbers,
    as_floats,
    as_numbers,
    check_scores,
    log,
    require,
    require_shape,
)
from hmmc.errors import InputError


class Moments(NamedTuple):
    """Posterior-weighted sums, by column or by (column, mixture component)."""

    weights: Floats  # of the steps that are not wholly missing
    observed: Floats  # by feature, of the steps that have it; a full covariance fills in the gaps
    first: Floats  # of counts, or of deviations from the scorer's own means
    second: Floats | None  # of the deviations' squares or outer products


class Scorer:
    """What all emission models share."""

    name = "X"
    number_types: tuple[np.dtype[Any], ...] = (FLOAT64, FLOAT32, INT64, INT32)

    def __init__(self, family: str, n_columns: int, n_features: int) -> None:
        self.n_columns, self.n_features = n_columns, n_features
        self.compiled = driver.Scorer(family, n_columns, n_features)

    def read(self, observations: ArrayLike) -> Numbers:
        """The observations as the kernels take them. Their values are checked as they are used."""
        array = as_numbers(self.name, observations, self.number_types)
        if (array.ndim == 1 and self.n_features == 1) or array.shape in [(0,), (0, 1)]:
            return array
        if array.shape[1:] == (self.n_features,):
            return array
        raise InputError(
            f"{self.name} must have shape (n_steps, {self.n_features}), not {array.shape}"
        )

    def log_scores(self, observations: ArrayLike) -> Floats:
        """(n_steps, n_columns) log scores."""
        array = self.read(observations)
        try:
            return driver.Batch(None, self.compiled, array).log_scores(cpu.table)
        except driver.BadInput:
            pass
        self.refuse(array)

    def refuse(self, observations: Numbers) -> NoReturn:
        """Say which observation the kernels could not score."""
        self.check(observations)
        raise InputError(f"{self.name} has values so large that their scores overflow")

    def check(self, observations: Numbers) -> None:
        raise NotImplementedError

    def unpack(self, totals: Floats, lanes: int) -> Any:
        """The emission statistics in the kernels' totals."""
        return None


class GivenScores(Scorer):
    """The observations are log scores already."""

    number_types = (FLOAT64, FLOAT32)

    def __init__(self, n_columns: int, name: str = "log_emit") -> None:
        super().__init__("given", n_columns, n_columns)
        self.name = name

    def check(self, observations: Numbers) -> None:
        check_scores(self.name, observations)


class Categorical(Scorer):
    """`emissionprob` is (n_columns, n_symbols). NaN is a missing symbol."""

    number_types = (INT64, FLOAT64, INT32)

    def __init__(self, emissionprob: ArrayLike) -> None:
        probabilities = _nonnegative("emissionprob", emissionprob, 2)
        n_columns, self.n_symbols = probabilities.shape
        super().__init__("categorical", n_columns, 1)
        self.compiled.set_table(np.ascontiguousarray(log(probabilities).T))

    def check(self, observations: Numbers) -> None:
        valid = _is_count_or_missing(observations) & ~(observations >= self.n_symbols)
        rule = f"a symbol must be a whole number from 0 to {self.n_symbols - 1}, or NaN if missing"
        require(valid, self.name, observations, rule)

    def unpack(self, totals: Floats, lanes: int) -> Floats:
        return totals.reshape(self.n_symbols + 1, -1)[:-1, : self.n_columns].T.copy()


class _Components(Scorer):
    """A scorer with a vector of means for each column, or for each of its mixture components."""

    def __init__(self, family: str, means: Floats) -> None:
        super().__init__(family, len(means), means.shape[-1])
        self.family, self.shape = family, means.shape[:-1]

    def unpack(self, totals: Floats, lanes: int) -> Moments:
        n = self.n_features
        sums = totals.reshape(*self.shape, -1, lanes).sum(axis=-1)
        whole, gapped, seen = sums[..., 0], sums[..., 1], sums[..., 2 : 2 + n]
        first, second = sums[..., 2 + n : 2 + 2 * n], sums[..., 2 + 2 * n :]
        if self.family == "full":
            rows, columns = np.indices((n, n))
            longer = np.maximum(rows, columns)
            second = second[..., longer * (longer + 1) // 2 + np.minimum(rows, columns)]
        observed = whole[..., np.newaxis] + seen
        return Moments(whole + gapped, observed, first, second if second.size else None)


class _Counts(_Components):
    def __init__(self, family: str, rates: Floats, constants: Floats) -> None:
        super().__init__(family, rates)
        log_rates = np.maximum(log(rates), np.finfo(float).min)
        self.compiled.set_components(np.zeros(len(rates)), constants, rates, log_rates, rates)

    def check(self, observations: Numbers) -> None:
        rule = "a count must be a whole number from 0 to 2**53, or NaN if missing"
        require(_is_count_or_missing(observations), self.name, observations, rule)


class Poisson(_Counts):
    """`lambdas` is (n_columns, n_features)."""

    def __init__(self, lambdas: ArrayLike) -> None:
        rates = _nonnegative("lambdas", lambdas, 2)
        super().__init__("poisson", rates, -rates.sum(axis=1))


class Multinomial(_Counts):
    """`emissionprob` is (n_columns, n_features). A step's number of trials is its sum."""

    def __init__(self, emissionprob: ArrayLike) -> None:
        probabilities = _nonnegative("emissionprob", emissionprob, 2)
        super().__init__("multinomial", probabilities, np.zeros(len(probabilities)))

    def check(self, observations: Numbers) -> None:
        super().check(observations)
        missing = np.isnan(observations)
        valid = ~missing | missing.all(axis=-1, keepdims=True)
        require(valid, self.name, observations, "a step's counts can only be missing all together")


class Gaussian(_Components):
    """`means` is (n_columns, n_features), or with `weights` (n_columns, n_mixed, n_features).

    `covars` holds variances in the same shape, or covariance matrices.
    """

    def __init__(
        self, means: ArrayLike, covars: ArrayLike, weights: ArrayLike | None = None
    ) -> None:
        means = _finite("means", means, 2 if weights is None else 3)
        covars = as_floats("covars", covars)
        full = covars.ndim > means.ndim
        require_shape("covars", covars, means.shape + means.shape[-1:] * full)
        require(np.isfinite(covars), "covars", covars, "it must be finite")
        super().__init__("full" if full else "diagonal", means)
        weights = np.ones(self.shape) if weights is None else _nonnegative("weights", weights, 2)
        require_shape("weights", weights, self.shape)

        if full:
            factors = _inverse_cholesky(covars)
            inverse_deviations = np.diagonal(factors, axis1=-2, axis2=-1)
        else:
            require(covars > 0, "covars", covars, "a variance must be positive")
            factors = inverse_deviations = 1 / np.sqrt(covars)
        log_weights = log(weights)
        normalisers = np.log(inverse_deviations / np.sqrt(2 * np.pi)).sum(axis=-1)
        self.compiled.set_components(log_weights, log_weights + normalisers, means, factors, covars)

    def check(self, observations: Numbers) -> None:
        rule = "a feature must be finite, or NaN if missing"
        require(~np.isinf(observations), self.name, observations, rule)


def _inverse_cholesky(covars: Floats) -> Floats:
    """Lower triangular matrices that turn deviations into independent unit normals."""
    try:
        lower = np.linalg.cholesky(covars)
    except np.linalg.LinAlgError:
        lowest = np.linalg.eigvalsh(covars)[..., 0]
        place = ", ".join(map(str, np.unravel_index(lowest.argmin(), lowest.shape)))
        raise InputError(f"covars[{place}] is not positive definite") from None
    # Inverting the transpose needs no pivoting, so features in very different units lose nothing.
    inverse: Floats = np.tril(np.linalg.inv(lower.swapaxes(-1, -2)).swapaxes(-1, -2))
    return inverse


def _finite(name: str, values: ArrayLike, n_axes: int) -> Floats:
    array = as_floats(name, values)
    if array.ndim != n_axes or array.size == 0:
        raise InputError(f"{name} must have {n_axes} axes, none empty, but has shape {array.shape}")
    require(np.isfinite(array), name, array, "it must be finite")
    return array


def _nonnegative(name: str, values: ArrayLike, n_axes: int) -> Floats:
    array = _finite(name, values, n_axes)
    require(array >= 0, name, array, "it cannot be negative")
    return array


def _is_count_or_missing(values: Numbers) -> Numbers:
    is_count = (values >= 0) & (values <= 2.0**53) & (np.floor(values) == values)
    valid: Numbers = is_count | np.isnan(values)
    return valid
