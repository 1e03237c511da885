"""Lists the spans of a corpus, so that a CRF can know a whole name when it meets it again."""

from collections import Counter
from collections.abc import Iterable, Sequence

from hmmc.text.dictionary import Entry
from hmmc.text.schemes import Scheme
from hmmc.text.tagger.tokens import Sentence

Names = Counter[tuple[str, str]]  # by text and label


def count_names(sentences: Iterable[Sentence], scheme: Scheme, is_character_level: bool) -> Names:
    join, shortest = ("".join, 2) if is_character_level else (" ".join, 1)
    return Counter(
        (join(sentence.tokens[start:end]), label)
        for sentence in sentences
        for label, start, end in scheme.spans(sentence.tags)
        if end - start >= shortest
    )


def name_entries(parts: Sequence[Names]) -> list[Entry]:
    """Each name with its commonest label, which no tag of a word list can be mistaken for."""
    entries: dict[str, Entry] = {}
    for (text, label), count in sum(parts, Counter()).most_common():
        if text.strip():
            entries.setdefault(text, (text, count, f"SPAN {label}"))
    return list(entries.values())
