"""A model as a model file of kind "hmm", and back.

The settings hold `model`, a class name; `arguments`, the constructor's; and `history`, the
monitor's. Each parameter is a float64 array under its attribute's name, and so is each argument
that is an array of numbers.
"""

from typing import Any

import numpy as np

from hmmc.errors import InputError
from hmmc.hmm import checks, models
from hmmc.hmm.base import BaseHMM
from hmmc.hmm.estimator import NAME_SETTINGS
from hmmc.hmm.input_output import InputOutputHMM
from hmmc.storage import ModelFile

_MODELS: dict[str, type[BaseHMM]] = {
    kind.__name__: kind
    for kind in (
        models.CategoricalHMM,
        models.GaussianHMM,
        models.GMMHMM,
        models.MultinomialHMM,
        models.PoissonHMM,
        InputOutputHMM,
    )
}


def pack(model: BaseHMM) -> ModelFile:
    kind = type(model).__name__
    if _MODELS.get(kind) is not type(model):
        raise InputError(f"a model file holds no code, so it cannot hold a {kind}; pickle it")
    arrays = dict(model._compiled().parameters)
    arguments: dict[str, Any] = {}
    for name, value in model.get_params().items():
        if isinstance(value, np.random.Generator | np.random.RandomState):
            arguments[name] = None
        elif name in NAME_SETTINGS and value is not None:
            arguments[name] = [_plain(name, item) for item in value]
        elif name in ("params", "init_params") and value is not None:
            arguments[name] = "".join(value)
        elif np.ndim(value):
            arrays[name] = checks.floats(name, value)
        else:
            arguments[name] = _plain(name, value)
    settings = {"model": kind, "arguments": arguments, "history": list(model.monitor_.history)}
    return ModelFile.pack("hmm", settings, arrays)


def restore(file: ModelFile) -> BaseHMM:
    arrays = {name: np.array(file.array(name)).reshape(file.shape(name)) for name in file}
    arguments = {name: array for name, array in arrays.items() if not name.endswith("_")}
    model = _MODELS[file.settings["model"]](**file.settings["arguments"], **arguments)
    for name in model._compose().letters:
        setattr(model, name, arrays[name])
    model.monitor_.history.extend(map(float, file.settings["history"]))
    model._compiled()
    return model


def _plain(setting: str, value: Any) -> Any:
    plain = value.item() if isinstance(value, np.generic | np.ndarray) else value
    if plain is not None and type(plain) not in (str, int, float, bool):
        raise InputError(f"{setting} holds {value!r}; a model file takes only strings and numbers")
    return plain
