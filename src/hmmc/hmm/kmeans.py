"""k-means with k-means++ seeds, which gives EM its start on continuous data."""

import numpy as np

from hmmc.engine.arrays import Floats, Integers
from hmmc.hmm.arrays import Bools

_LLOYD_STEPS = 20


def cluster(
    points: Floats, known: Integers, n_clusters: int, rng: np.random.Generator, thorough: bool
) -> Integers:
    """A cluster for each point, whatever each feature's units. `known` labels (>= 0) are kept.

    A `thorough` search mostly ends in the same clusters; restarts need the other kind to differ.
    """
    if (known >= 0).all():
        return known
    centred = points - points.mean(axis=0)
    # Rounding leaves a constant feature a trace of spread, which must not be scaled up.
    scaled = centred / np.where(np.ptp(points, axis=0) > 0, centred.std(axis=0), np.inf)
    if not thorough:
        return _assign(scaled, known, _seeds(scaled, known, n_clusters, rng, n_candidates=1))[1]
    n_candidates = 2 + int(np.log(n_clusters))
    runs = [
        _refine(scaled, known, _seeds(scaled, known, n_clusters, rng, n_candidates))
        for _ in range(3)
    ]
    # Runs that found the same clusters tie, and rounding must not choose between their orders.
    least = min(inertia for inertia, _ in runs)
    return next(labels for inertia, labels in runs if inertia <= least + 1e-9 * len(points))


def _seeds(
    points: Floats, known: Integers, n_clusters: int, rng: np.random.Generator, n_candidates: int
) -> Floats:
    """Centres for labelled clusters, then points drawn by their squared distance from the rest."""
    centres = np.zeros((n_clusters, points.shape[1]))
    labelled = _move_to_means(centres, points[known >= 0], known[known >= 0])
    nearest = _squared_distances(centres[labelled], points).min(axis=0, initial=np.inf)
    for index in np.flatnonzero(~labelled):
        total = nearest.sum()
        odds = nearest / total if 0 < total < np.inf else None
        candidates = points[rng.choice(len(points), n_candidates, p=odds)]
        outcomes = np.minimum(nearest, _squared_distances(candidates, points))
        best = outcomes.sum(axis=1).round(6).argmin()
        centres[index], nearest = candidates[best], outcomes[best]
    return centres


def _refine(points: Floats, known: Integers, centres: Floats) -> tuple[float, Integers]:
    inertia, labels = _assign(points, known, centres)
    for _ in range(_LLOYD_STEPS):
        _move_to_means(centres, points, labels)
        before = inertia
        inertia, labels = _assign(points, known, centres)
        if inertia >= 0.999 * before:
            break
    return inertia, labels


def _assign(points: Floats, known: Integers, centres: Floats) -> tuple[float, Integers]:
    """The sum of squared distances to the nearest centres, and those centres."""
    # Each point's own squared length is left out. A slight preference for earlier
    # centres makes ties fall the same way in any units.
    distances = points @ (-2 * centres.T)
    distances += (centres**2).sum(axis=1) + 1e-9 * np.arange(len(centres))
    labels = np.where(known >= 0, known, distances.argmin(axis=1))
    residuals = points - centres.take(labels, axis=0)
    return float(np.vdot(residuals, residuals)), labels


def _move_to_means(centres: Floats, points: Floats, labels: Integers) -> Bools:
    """Move each centre that has points, and say which had."""
    members = np.eye(len(centres)).take(labels, axis=0)
    sizes = np.bincount(labels, minlength=len(centres))[:, None]
    np.divide(members.T @ points, sizes, out=centres, where=sizes > 0)
    return sizes[:, 0] > 0


def _squared_distances(centres: Floats, points: Floats) -> Floats:
    lengths = np.einsum("td,td->t", points, points) + (centres**2).sum(axis=1)[:, None]
    return np.maximum(lengths - 2 * centres @ points.T, 0)
