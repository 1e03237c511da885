"""Opens a tagger's file for compiled code."""

from math import inf
from typing import NamedTuple

from hmmc._native.tagging.tables import Tables
from hmmc.storage import ModelFile
from hmmc.text.tagger.templates import Template, parse_template


class Pruning(NamedTuple):
    """In nats. `Workspace` says how the search applies them."""

    slack: float
    beam: float
    max_nodes: int


EXACT = Pruning(inf, inf, 1 << 30)
# Stands for every token that training did not see, in perplexity.
UNKNOWN = "\0unknown"


def open_tables(file: ModelFile) -> Tables:
    settings = file.settings
    return Tables(
        file.array,
        templates_of(file),
        len(settings["states"]),
        settings["training"]["order"],
        settings["n_fields"],
        settings["longest_phrase"],
    )


def templates_of(file: ModelFile) -> list[Template]:
    spells_known = file.settings["training"]["method"] != "textbook"
    return [parse_template(name, spells_known) for name in file.settings["templates"]]


def unknown_token(n_fields: int) -> str | tuple[str, ...]:
    return UNKNOWN if n_fields == 1 else (UNKNOWN,) * n_fields
