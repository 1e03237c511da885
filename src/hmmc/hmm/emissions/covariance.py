"""The four covariance types, and the floor that keeps a variance from collapsing.

*Compact* arrays hold only what a type lets vary. *Expanded* ones have, for each Gaussian, a vector
of variances or a matrix. Gaussians come in a `batch`: (n_states,) or (n_states, n_mix).
"""

from dataclasses import dataclass
from math import prod
from typing import NamedTuple

import numpy as np

from hmmc.engine.arrays import Floats, Integers, require
from hmmc.hmm import checks
from hmmc.hmm.arrays import Bools, feature_means, groups

TYPES = ("spherical", "diag", "full", "tied")
# A fraction of each feature's own variance. It leaves room for states 100,000 deviations apart.
VARIANCE_FLOOR = 1e-10
# Less of an observation than this says nothing about a spread.
LEAST_OBSERVATIONS = 1e-5


class Floor(NamedTuple):
    """By feature: the least variance, and whether the data is constant."""

    least: Floats
    constant: Bools


@dataclass(frozen=True)
class Covariance:
    kind: str
    batch: tuple[int, ...]
    n_features: int

    @property
    def has_matrices(self) -> bool:
        return self.kind in ("full", "tied")

    @property
    def shape(self) -> tuple[int, ...]:
        """Of the compact array."""
        square = (self.n_features, self.n_features)
        return {
            "spherical": self.batch,
            "diag": (*self.batch, self.n_features),
            "full": (*self.batch, *square),
            "tied": (*self.batch[:-1], *square),
        }[self.kind]

    @property
    def n_free(self) -> int:
        size = prod(self.shape)
        return (size + size // self.n_features) // 2 if self.has_matrices else size

    def expand(self, compact: Floats) -> Floats:
        if self.kind == "spherical":
            return compact[..., None].repeat(self.n_features, axis=-1)
        if self.kind == "tied":
            return compact[..., None, :, :].repeat(self.batch[-1], axis=-3)
        return compact

    def pool(self, expanded: Floats) -> Floats:
        """The sum of the entries that share one compact value."""
        if self.kind == "spherical":
            return expanded.sum(axis=-1)
        return expanded.sum(axis=-3) if self.kind == "tied" else expanded

    def matrices(self, compact: Floats) -> Floats:
        """A whole matrix for each Gaussian."""
        expanded = self.expand(compact)
        if self.has_matrices:
            return expanded
        return np.where(np.eye(self.n_features, dtype=bool), expanded[..., None], 0.0)

    def from_matrices(self, matrices: Floats) -> Floats:
        """The compact array nearest to whole matrices."""
        expanded = matrices if self.has_matrices else matrices.diagonal(0, -2, -1)
        return self.pool(expanded) / self.pool(np.ones(expanded.shape))

    def products(self, left: Floats, right: Floats) -> Floats:
        """The expanded form of the outer products of two vectors for each Gaussian."""
        return left[..., None] * right[..., None, :] if self.has_matrices else left * right

    def noise(self, compact: Floats, indices: Integers, rng: np.random.Generator) -> Floats:
        """A random deviation from the mean for each of these Gaussians, by flat index."""
        noise = rng.standard_normal((len(indices), self.n_features))
        expanded = self.expand(compact)
        expanded = expanded.reshape(-1, *expanded.shape[len(self.batch) :])
        if not self.has_matrices:
            return noise * np.sqrt(expanded)[indices]
        for index, steps in groups(indices):
            noise[steps] = noise[steps] @ np.linalg.cholesky(expanded[index]).T
        return noise

    def check(self, covars: Floats) -> Floats:
        """The compact array, from itself or from whole matrices that are of this type.

        The engine finds a matrix that is not positive definite, as it factorises each.
        """
        whole = (*self.batch, self.n_features, self.n_features)
        if self.kind != "full" and covars.shape == whole:
            covars = self._compact(checks.finite("covars_", covars, whole))
        elif self.kind == "spherical" and covars.shape[:-1] == self.batch and covars.size:
            require(covars == covars[..., :1], "covars_", covars, "its row must be one variance")
            covars = covars[..., 0]
        checks.finite("covars_", covars, self.shape)
        variances = covars.diagonal(0, -2, -1) if self.has_matrices else covars
        name = "the diagonal of covars_" if self.has_matrices else "covars_"
        require(variances > 0, name, variances, "a variance must be positive")
        if self.has_matrices:
            deviations = np.sqrt(variances)
            skew = abs(covars - covars.swapaxes(-1, -2)) / self.products(deviations, deviations)
            require(skew <= 1e-5, "covars_", covars, "a covariance matrix must be symmetric")
        return covars

    def _compact(self, matrices: Floats) -> Floats:
        diagonals = matrices.diagonal(0, -2, -1)
        if self.kind == "tied":
            compact = matrices[..., 0, :, :]
        else:
            compact = diagonals if self.kind == "diag" else diagonals[..., 0]
        sound = np.isclose(matrices, self.matrices(compact), rtol=1e-9, atol=0)
        require(sound, "covars_", matrices, f"covariance_type={self.kind!r} rules that out")
        return np.array(compact, order="C")

    def floored(self, compact: Floats, floor: Floor, old: Floats | None = None) -> Floats:
        """The likeliest covariances with at least the floor's variance in every direction.

        The floor gives way to `old` covariances that lie below it, or else EM could fall.
        """
        least, constant = floor
        if self.kind == "spherical":
            least = least.mean() if constant.all() else least[~constant].mean()
        if not self.has_matrices:
            return np.maximum(compact, least if old is None else np.minimum(least, old))
        compact = (compact + compact.swapaxes(-1, -2)) / 2
        if _is_positive_definite(compact - np.diag(least)):
            return compact
        return _lift(compact, least, old)


def _lift(matrices: Floats, least: Floats, old: Floats | None) -> Floats:
    """Raise each eigenvalue to 1, in units in which every feature's floor is 1."""
    if old is not None:
        precisions = np.linalg.inv(old).diagonal(0, -2, -1).reshape(-1, len(least))
        least = np.minimum(least, 1 / precisions.max(axis=0))
    units = np.outer(np.sqrt(least), np.sqrt(least))
    # Heeding each feature alone can leave an old matrix short, by at most their number.
    goal = 1 if old is None else np.linalg.eigvalsh(old / units)[..., :1].clip(1 / len(least), 1)
    values, vectors = np.linalg.eigh(matrices / units)
    lacking = vectors * np.sqrt(np.maximum(goal - values, 0))[..., None, :]
    return matrices + units * (lacking @ lacking.swapaxes(-1, -2))


def variance_floor(mean: Floats, variance: Floats, measured: Floats) -> Floor:
    """The floor for features with these moments.

    `measured` is the mean square from which `variance` was found, and so sets its rounding error.
    """
    resolution = (16 * np.spacing(mean)) ** 2
    constant = variance <= 1e-12 * measured + resolution
    scale = np.where(constant, np.maximum(measured, 1), variance)
    return Floor(np.maximum(VARIANCE_FLOOR * scale, np.maximum(resolution, 1e-300)), constant)


def floor_of(X: Floats) -> Floor:
    """`variance_floor` of observations at hand."""
    mean = feature_means(X)
    variance = feature_means((X - mean) ** 2) - feature_means(X - mean) ** 2
    return variance_floor(mean, variance, variance)


def _is_positive_definite(matrices: Floats) -> bool:
    try:
        np.linalg.cholesky(matrices)
    except np.linalg.LinAlgError:
        return False
    return True
