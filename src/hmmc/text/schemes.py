"""Tag schemes, which mark spans with one tag a token: BIO, IOB1, BIOES, BMES and BILOU."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from hmmc.errors import InputError

Span = tuple[str, int, int]  # label, start, end

# Each scheme's prefixes for the first, a middle, the last and the only token of a span.
_PREFIXES = {"BIO": "BIIB", "IOB1": "IIII", "BIOES": "BIES", "BMES": "BMES", "BILOU": "BILU"}
_OPENING = frozenset("BSU")
_CLOSING = frozenset("ELSU")


class Entity(NamedTuple):
    """A labelled span. `start` and `end` count characters in a `str`, and tokens in a list."""

    text: str
    label: str
    start: int
    end: int


class Scheme(NamedTuple):
    """A scheme, and how a corpus spells it: `B-PER`, `B_PER` or `b-per`. Bare `B` has label ""."""

    name: str
    separator: str = "-"
    lower_case: bool = False

    @property
    def outside(self) -> str:
        return self._spell("O", "")

    def spans(self, tags: Sequence[str], strict: bool = False) -> list[Span]:
        """The spans that `tags` mark. An ill-formed one is mended or, if `strict`, left out."""
        if strict:
            return list(self._well_formed(tags))
        return list(_chunks(tags))

    def tags(self, spans: Iterable[Span], length: int) -> list[str]:
        """The tags of `length` tokens that hold these spans, which are in order."""
        first, middle, last, only = list(_PREFIXES[self.name])
        tags = [self.outside] * length
        previous = None
        for label, start, end in spans:
            prefixes = only if end - start == 1 else first + middle * (end - start - 2) + last
            if self.name == "IOB1" and previous == (label, start):
                prefixes = "B" + prefixes[1:]
            tags[start:end] = [self._spell(prefix, label) for prefix in prefixes]
            previous = (label, end)
        return tags

    def recode(self, tags: Sequence[str]) -> list[str]:
        """The same spans in this scheme, from tags in any scheme."""
        return self.tags(_chunks(tags), len(tags))

    def allows(self, before: str | None, after: str | None) -> bool:
        """Whether `after` may follow `before`. None stands for an edge of the sentence."""
        prefix, label = split_tag(before or "O")
        next_prefix, next_label = split_tag(after or "O")
        is_open = prefix != "O" and prefix not in _CLOSING
        can_continue = is_open and label == next_label
        if self.name == "IOB1":
            return next_prefix != "B" or can_continue
        if next_prefix == "O" or next_prefix in _OPENING:
            return self.name == "BIO" or not is_open
        return can_continue

    def _spell(self, prefix: str, label: str) -> str:
        prefix = prefix.lower() if self.lower_case else prefix
        return prefix + self.separator + label if label else prefix

    def _well_formed(self, tags: Sequence[str]) -> Iterator[Span]:
        for label, start, end in _chunks(tags):
            if self.name == "IOB1":
                # A stray B is left out, and the I after it opens the span.
                start += not self.allows(tags[start - 1] if start else None, tags[start])
                is_whole = start < end
            else:
                opens = split_tag(tags[start])[0] in _OPENING
                is_whole = opens and self.allows(tags[end - 1], None)
            if is_whole:
                yield label, start, end


def split_tag(tag: str) -> tuple[str, str]:
    """The upper-case prefix and the label of a tag."""
    if not _is_span_tag(tag):
        raise InputError(f"{tag!r} is no tag of a span, such as O, B-PER or I-PER")
    return tag[0].upper(), tag[2:]


def span_mark(tag: str) -> tuple[str | None, bool, bool]:
    """The tag's label, or None outside spans, and whether it must open and must close its span."""
    prefix, label = split_tag(tag)
    return None if prefix == "O" else label, prefix in _OPENING, prefix in _CLOSING


def recognise(sequences: Iterable[Sequence[str]]) -> Scheme | None:
    """The scheme of these sentences' tags, or None for tags that mark no spans."""
    moves: Counter[tuple[str | None, str | None]] = Counter()
    for tags in sequences:
        if not all(map(_is_span_tag, set(tags))):
            return None
        moves.update(pairwise(chain([None], tags, [None])))
    return recognise_moves(moves)


def recognise_moves(moves: Counter[tuple[str | None, str | None]]) -> Scheme | None:
    """The same from how often each span tag follows each other, with None at a sentence's edges."""
    marks = sorted({tag for _, tag in moves if tag and tag not in "Oo"})
    if not marks:
        return None
    labelled = [tag for tag in marks if len(tag) > 1]
    # A vote, so that a few slips change nothing.
    name = min(_PREFIXES, key=lambda name: _n_slips(moves, name))
    scheme = Scheme(name, labelled[0][1] if labelled else "-", marks[0][0].islower())
    # Bare letters may be anything, such as E and I for exon and intron.
    n_legal = moves.total() - _n_slips(moves, name)
    has_long_spans = {tag.upper() for tag in marks} > {"B"} and scheme.name != "IOB1"
    return scheme if labelled or (has_long_spans and n_legal >= 0.98 * moves.total()) else None


def _n_slips(moves: Counter[tuple[str | None, str | None]], name: str) -> int:
    prefixes, allows = f"BO{_PREFIXES[name]}", Scheme(name).allows
    return sum(
        count
        for (before, after), count in moves.items()
        if not allows(before, after) or (after or "O")[0].upper() not in prefixes
    )


def _is_span_tag(tag: str) -> bool:
    if len(tag) == 1:
        return tag in "OBIMESLUobimeslu"
    return len(tag) > 2 and tag[0] in "BIMESLUbimeslu" and tag[1] in "-_"


def _chunks(tags: Sequence[str]) -> Iterator[Span]:
    """Spans in any scheme: a tag continues the open span if it can, and else opens one."""
    parts = {tag: split_tag(tag) for tag in set(tags)}
    open_label, start = None, 0
    for position, (prefix, label) in enumerate(map(parts.__getitem__, tags)):
        if open_label is not None and (prefix == "O" or prefix in _OPENING or label != open_label):
            yield open_label, start, position
            open_label = None
        if open_label is None and prefix != "O":
            open_label, start = label, position
        if prefix in _CLOSING:
            yield label, start, position + 1
            open_label = None
    if open_label is not None:
        yield open_label, start, len(tags)
