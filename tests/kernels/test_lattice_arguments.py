"""What `hmmc.lattice` accepts, and how it words what it refuses."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hmmc import InputError, InputTypeError, lattice

FUNCTIONS = [getattr(lattice, name) for name in lattice.__all__ if name.islower()]
GOOD = {"log_start": np.zeros(2), "log_trans": np.zeros((2, 2)), "log_emit": np.zeros((3, 2))}


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), offset=1).reshape(array.shape)


@pytest.mark.usefixtures("instruction_set")
@pytest.mark.parametrize(
    "convert",
    [
        lambda array: array.astype("float32"),
        lambda array: array.astype("float16"),
        lambda array: array.astype(">f8"),
        lambda array: array.astype(int),
        lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
        np.asfortranarray,
        np.ndarray.tolist,
        read_only,
        unaligned,
    ],
)
def test_any_layout_gives_the_same_result(convert):
    rng = np.random.default_rng(0)
    arrays = [rng.integers(-3, 3, shape).astype(float) for shape in [11, (11, 11), (9, 11)]]
    arrays.append(np.array([4.0, 5.0]))
    assert_array_equal(lattice.posteriors(*map(convert, arrays)), lattice.posteriors(*arrays))


@pytest.mark.parametrize(("lengths", "n_sequences"), [(None, 1), ([], 0), ([0, 0], 2)])
@pytest.mark.parametrize("log_trans", [np.zeros((2, 2)), np.zeros((0, 2, 2))])
def test_no_steps(log_trans, lengths, n_sequences):
    problem = np.zeros(2), log_trans, np.zeros((0, 2)), lengths
    best, path = lattice.viterbi(*problem)
    assert (best.tolist(), path.shape) == ([0] * n_sequences, (0,))
    counts = lattice.expected_counts(*problem)
    assert counts.log_likelihood.tolist() == [0] * n_sequences
    assert_array_equal(counts.transitions, np.zeros_like(log_trans))
    assert counts.posteriors.shape == lattice.backward(*problem).shape == (0, 2)


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"log_emit": [[0, 0], [0, np.nan], [0, 0]]}, r"log_emit\[1, 1\] is nan"),
        ({"log_emit": np.float32([[0, 0], [0, 0], [np.inf, 0]])}, r"log_emit\[2, 0\] is inf"),
        ({"log_start": [0, 1e300]}, r"log_start\[1\] is 1e\+300"),
        ({"log_trans": [[0, np.nan], [0, 0]]}, r"log_trans\[0, 1\] is nan"),
        ({"log_trans": np.full((3, 2, 2), np.inf)}, r"log_trans\[0, 0, 0\] is inf"),
        ({"log_end": [np.nan, 0]}, r"log_end\[0\] is nan"),
        ({"log_end": [0]}, r"log_end must have shape \(2,\)"),
        ({"log_start": []}, "log_start must have one score a state"),
        ({"log_trans": np.zeros((2, 3))}, r"log_trans must have shape \(2, 2\)"),
        ({"log_trans": np.zeros((2, 2, 2))}, "log_trans has 2 matrices, but there are 3 steps"),
        ({"log_emit": np.zeros((2, 3))}, r"log_emit must have shape \(n_steps, 2\)"),
        ({"log_emit": 0.0}, r"log_emit must have shape \(n_steps, 2\)"),
        ({"lengths": [4, -1]}, r"lengths\[1\] is -1"),
        ({"lengths": [1, 1]}, "lengths sum to 2, but there are 3 steps"),
        ({"lengths": [2**62] * 4 + [3]}, "but there are 3 steps"),
        ({"lengths": [1.5, 1.5]}, r"lengths\[0\] is 1.5"),
        ({"lengths": 3}, "lengths must be a flat sequence"),
        ({"n_threads": 0}, "n_threads must be at least 1"),
    ],
)
def test_a_bad_value_is_named(function, change, message):
    with pytest.raises(InputError, match=message):
        function(**GOOD | change)


@pytest.mark.parametrize(
    "change",
    [
        {"log_emit": [["a", "b"]]},
        {"log_emit": [[0, 0], [0]]},
        {"log_emit": np.zeros((3, 2), complex)},
        {"log_emit": np.ma.masked_equal([[0, 1]], 1)},
        {"n_threads": 1.5},
    ],
)
def test_a_bad_type_is_named(change):
    with pytest.raises(InputTypeError, match=next(iter(change))):
        lattice.viterbi(**GOOD | change)


def test_expected_counts_are_the_gradient():
    rng = np.random.default_rng(0)
    shapes = {"log_start": 3, "log_trans": (3, 3), "log_end": 3, "log_emit": (7, 3)}
    scores = {name: rng.normal(size=shape) for name, shape in shapes.items()}
    counts = lattice.expected_counts(**scores, lengths=[3, 4])
    for name, gradient in zip(scores, counts[1:], strict=True):
        step = 1e-6 * rng.normal(size=shapes[name])
        above, below = (
            lattice.log_likelihood(**scores | {name: scores[name] + change}, lengths=[3, 4]).sum()
            for change in [step, -step]
        )
        assert_allclose((above - below) / 2, (gradient * step).sum(), rtol=1e-6)
