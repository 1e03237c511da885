"""Rebuilds the bundled models: python -m tools.bundled DATA. docs/models.md lists the data."""

import argparse
from pathlib import Path

from tools.bundled import entities, pos, segmenter
from tools.bundled.materials import Materials

BUILDERS = {
    "segmenter": lambda materials: segmenter.train(materials, segmenter.label(materials)),
    "pos": pos.train,
    "entities": lambda materials: entities.train(materials, *entities.label(materials)),
}

parser = argparse.ArgumentParser("python -m tools.bundled", description=__doc__)
parser.add_argument("data", type=Path, help="the folder of corpora")
parser.add_argument("--only", choices=BUILDERS, help="build just this model")
parser.add_argument("--output", type=Path, default=Path("src/hmmc/bundled"))
arguments = parser.parse_args()

materials = Materials(arguments.data)
for name in [arguments.only] if arguments.only else BUILDERS:
    path = arguments.output / f"{name}.hmmc"
    BUILDERS[name](materials).save(path)
    print(f"{path}: {path.stat().st_size:,} bytes")
