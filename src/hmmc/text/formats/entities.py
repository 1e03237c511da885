"""Characters with BIO entity tags, from `word/tag` text such as MSRA's and People's Daily's."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from hmmc.errors import InputError
from hmmc.text.files import Block, option_hint
from hmmc.text.formats import slashed
from hmmc.text.schemes import Scheme, Span, recognise

_LABELS = {"nr": "PER", "ns": "LOC", "nt": "ORG"}
_MAX_SURNAME_LENGTH = 2
_SAMPLE_SENTENCES = 50


def characters(blocks: Iterable[Block], name: str) -> Iterator[list[tuple[str, str]]]:
    blocks = ((number, _with_joined_compounds(text)) for number, text in blocks)
    sentences = slashed.pairs(blocks, name)
    sample = list(islice(sentences, _SAMPLE_SENTENCES))
    find_spans = _span_finder([[tag for _, tag in sentence] for sentence in sample], name)
    for sentence in chain(sample, sentences):
        text = "".join([word for word, _ in sentence])
        yield list(zip(text, Scheme("BIO").tags(find_spans(sentence), len(text)), strict=True))


def _span_finder(
    sample: list[list[str]], name: str
) -> Callable[[list[tuple[str, str]]], Iterable[Span]]:
    tags = {tag.lower() for tag in chain.from_iterable(sample)}
    if "o" in tags and not tags & {"n", "v"} and not recognise(sample):
        return _labelled_spans
    if tags & {"n", "v", *_LABELS}:
        return _name_spans
    raise InputError(
        f"{name} marks names neither as word/nr, /ns and /nt nor as word/LABEL among word/o; "
        f"to read its tags as they are, use {option_hint('format', 'word/tag')}"
    )


def _labelled_spans(sentence: list[tuple[str, str]]) -> Iterator[Span]:
    """Every tag but `o` marks one whole entity, as in MSRA."""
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
