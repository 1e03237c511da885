"""The two types of input. Each turns a parameter's first axis into a value for each step."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hmmc.engine.arrays import Floats, Numbers, require_shape
from hmmc.errors import InputError
from hmmc.hmm import checks
from hmmc.hmm.arrays import one_hot
from hmmc.hmm.input_output import regression
from hmmc.hmm.names import Names, encode

# Each category has tables of its own, so a larger number is an id or a measurement.
MAX_CATEGORIES = 2**16


@dataclass(frozen=True)
class Categories:
    """The input picks a table."""

    names: Names | None

    def read(self, inputs: Any) -> Numbers:
        try:
            codes = encode("inputs", _required(inputs), self.names, MAX_CATEGORIES)
        except InputError as error:
            hint = "" if inputs is None else "; for real features, set input_type='real'"
            raise InputError(f"{error}{hint}") from None
        for step in np.flatnonzero(codes < 0)[:1]:
            raise InputError(f"inputs[{step}] is missing; only observations may be")
        return codes

    def width(self, inputs: Numbers) -> int:
        return int(inputs.max(initial=0)) + 1 if self.names is None else len(self.names)

    @property
    def axis(self) -> int | str:
        return "n_categories" if self.names is None else len(self.names)

    def constant(self, values: Floats, width: int) -> Floats:
        """A parameter that gives these values whatever the input."""
        return np.stack([values] * width)

    def apply(self, parameter: Floats, inputs: Numbers) -> Floats:
        return parameter[self.within(parameter, inputs)]

    def within(self, parameter: Floats, inputs: Numbers) -> Numbers:
        return checks.codes("inputs", inputs, 0, len(parameter))

    def basis(self, inputs: Numbers, width: int) -> tuple[Floats, Floats]:
        """A design to regress on, and the matrix that turns its coefficients into ours."""
        return one_hot(inputs, width), np.eye(width)


class Features:
    """The input is a row of real numbers, and a parameter holds an intercept, then slopes."""

    axis = "1 + n_inputs"

    def read(self, inputs: Any) -> Numbers:
        """A design matrix: ones, then the features."""
        features = checks.features("inputs", _required(inputs))
        checks.finite("inputs", features, features.shape)
        return np.column_stack([np.ones(len(features)), features])

    def width(self, inputs: Numbers) -> int:
        return int(inputs.shape[1])

    def constant(self, values: Floats, width: int) -> Floats:
        return np.stack([values, *[np.zeros(values.shape)] * (width - 1)])

    def apply(self, parameter: Floats, inputs: Numbers) -> Floats:
        if len(inputs):
            require_shape("inputs", inputs[:, 1:], (len(inputs), len(parameter) - 1))
        return np.tensordot(inputs.reshape(len(inputs), len(parameter)), parameter, 1)

    def basis(self, inputs: Numbers, width: int) -> tuple[Floats, Floats]:
        matrix = regression.standardiser(inputs)
        return inputs @ matrix, matrix


def _required(inputs: Any) -> Any:
    if inputs is None:
        raise InputError("InputOutputHMM needs an input for each step")
    return inputs
