"""Templates say what a score depends on, as in `symbol[-1] tag[-1] tag[0]`.

A model file lists its own templates, so changing those that training picks breaks no saved model.
"""

from collections.abc import Iterable
from typing import NamedTuple

from hmmc._native.tagging.atoms import ATOMS, text_atom

# The numbers are those of tables.pxd.
OWN, HINT, WINDOW = 0, 1, 2
_CELL_KINDS = {(-1, 0): 3, (-2, -1, 0): 4, (-1,): 5, (-2, -1): 6}
_REACH, _MATCHES = 2, 5
_STATE_TERMS = ("tag", "hint")
_MATCH_ATOMS = ("phrase_start", "phrase_middle", "phrase_end")

SPELLING_ATOMS = frozenset(ATOMS[2:])


class Template(NamedTuple):
    name: str
    kind: int
    seed: int
    parts: tuple[tuple[int, int], ...]  # (source in the window, atom)
    tag_offsets: tuple[int, ...]
    skips_known: bool


def parse_template(name: str, spells_known: bool = True) -> Template:
    """Without `spells_known`, a token that training saw is not scored by its spelling."""
    terms = [split_term(term) for term in name.split()]
    tag_offsets = tuple(offset for atom, offset in terms if atom in _STATE_TERMS)
    parts = tuple(_part(atom, offset) for atom, offset in terms if atom not in _STATE_TERMS)
    sources = {source for source, _ in parts}
    if ("hint", 0) in terms:
        kind = HINT
    elif tag_offsets == (0,):
        kind = WINDOW if len(sources) > 1 or _MATCHES in sources else OWN
    else:
        kind = _CELL_KINDS[tag_offsets]
    skips_known = not spells_known and any(atom in SPELLING_ATOMS for atom, _ in terms)
    return Template(name, kind, text_atom(name), parts, tag_offsets, skips_known)


def template_name(terms: Iterable[str]) -> str:
    """The one spelling of a set of terms: tags come last, and the earliest first."""
    return " ".join(sorted(terms, key=lambda term: (is_state(term), split_term(term)[1])))


def is_state(term: str) -> bool:
    return split_term(term)[0] in _STATE_TERMS


def split_term(term: str) -> tuple[str, int]:
    atom, offset = term.removesuffix("]").split("[")
    return atom, int(offset)


def atom_number(atom: str) -> int:
    """`field1` is the second item of a tuple."""
    if atom.startswith("field"):
        return len(ATOMS) + int(atom.removeprefix("field")) - 1
    return ATOMS.index(atom)


def _part(atom: str, offset: int) -> tuple[int, int]:
    if atom in _MATCH_ATOMS:
        return _MATCHES, _MATCH_ATOMS.index(atom)
    return _REACH + offset, atom_number(atom)
