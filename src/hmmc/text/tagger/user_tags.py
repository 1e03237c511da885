"""Reads the tag of a segmenter's user word as one of a tagger's."""

from collections.abc import Sequence

from hmmc.text.schemes import Scheme, span_mark
from hmmc.text.upos import JIEBA_TO_UPOS

_JIEBA_TO_ENTITY = {"nr": "per", "ns": "loc", "nt": "org"}


def tags_by_user_name(tags: Sequence[str], scheme: Scheme | None) -> dict[str, str]:
    """With a scheme, a label or any tag that has it makes the word a span of its own."""
    if scheme is None:
        through_upos = {name: tag for name, tag in JIEBA_TO_UPOS.items() if tag in tags}
        return through_upos | {tag.lower(): tag for tag in tags} | {tag: tag for tag in tags}
    names = {}
    for tag in tags:
        label = span_mark(tag)[0]
        names[tag.lower()] = tag if label is None else scheme.tags([(label, 0, 1)], 1)[0]
        if label:
            names[label.lower()] = names[tag.lower()]
    of_jieba = {name: names[label] for name, label in _JIEBA_TO_ENTITY.items() if label in names}
    return of_jieba | names
