"""Characters with BIO entity tags, from `word/tag` text such as MSRA's and People's Daily's."""

import re
from collections.abc import Iterable, Iterator

from hmmc.text.files import Block
from hmmc.text.formats import slashed
from hmmc.text.schemes import Scheme, Span

_LABELS = {"nr": "PER", "ns": "LOC", "nt": "ORG"}
_MAX_SURNAME_LENGTH = 2


def characters(
    blocks: Iterable[Block], name: str, tags_are_labels: bool
) -> Iterator[list[tuple[str, str]]]:
    """`tags_are_labels` says that every tag but `o` marks one whole entity, as in MSRA."""
    blocks = ((number, _with_joined_compounds(text)) for number, text in blocks)
    for sentence in slashed.pairs(blocks, name):
        text = "".join([word for word, _ in sentence])
        spans = _labelled_spans(sentence) if tags_are_labels else _name_spans(sentence)
        yield list(zip(text, Scheme("BIO").tags(spans, len(text)), strict=True))


def _labelled_spans(sentence: list[tuple[str, str]]) -> Iterator[Span]:
    start = 0
    for word, tag in sentence:
        if tag not in ("o", "O"):
            yield _LABELS.get(tag.lower(), tag), start, start + len(word)
        start += len(word)


def _name_spans(sentence: list[tuple[str, str]]) -> list[Span]:
    """Names, by part of speech. A surname and the given name after it are one person."""
    spans: list[Span] = []
    start = 0
    follows_surname = False
    for word, tag in sentence:
        label, end = _label(tag), start + len(word)
        if label == "PER" and follows_surname:
            spans[-1] = (label, spans[-1][1], end)
        elif label:
            spans.append((label, start, end))
        is_first_name_part = label == "PER" and not follows_surname
        follows_surname = is_first_name_part and len(word) <= _MAX_SURNAME_LENGTH
        start = end
    return spans


def _label(tag: str) -> str | None:
    # Finer tag sets add letters, as in nrf and ntc.
    return _LABELS.get(tag[:2].lower())


def _with_joined_compounds(text: str) -> str:
    """Each compound that is a name, as one word."""

    def join(match: re.Match[str]) -> str:
        if not slashed.is_compound(match):
            return match[0]
        parts = [item.rpartition("/")[0] for item in match[1].split()]
        return f"{''.join(parts)}/{match[2]}" if _label(match[2]) and all(parts) else match[1]

    return slashed.COMPOUND.sub(join, slashed.COMPOUND.sub(join, text))
