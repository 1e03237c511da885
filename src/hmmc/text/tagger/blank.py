"""All of a CRF but its scores: its templates, its vocabulary and its lexicon."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from hmmc.errors import InputError
from hmmc.storage import ModelFile
from hmmc.text.dictionary import Entry, WordList, read_entries
from hmmc.text.schemes import Scheme
from hmmc.text.tagger.examples import Reading
from hmmc.text.tagger.features import crf_templates
from hmmc.text.tagger.gauge import profile_of
from hmmc.text.tagger.lexicon import pack_lexicon
from hmmc.text.tagger.packing import Scores, pack_known, pack_samples
from hmmc.text.tagger.states import States
from hmmc.text.tagger.tokens import Sentence, are_characters

Names = Counter[tuple[str, str]]  # by text and label

_NAME_WEIGHT = 100  # beside the counts of a word list, which come from far more text


def blank_model(
    folds: Sequence[list[Sentence]],
    states: States,
    training: Mapping[str, Any],
    lexicon: WordList | None,
) -> tuple[ModelFile, list[Reading]]:
    """The model, and the one through which training reads each fold.

    The names that the corpus marks join the lexicon. A fold sees only those of the other folds,
    or training would learn that every name is listed.
    """
    n_fields = folds[0][0].n_fields
    tokens = chain.from_iterable(sentence.tokens for fold in folds for sentence in fold)
    counts = Counter(tokens if n_fields else (name for token in tokens for name, _ in token))
    known = list(counts) if n_fields else []
    by_character = are_characters(known, [counts[token] for token in known])
    words, names = _words_of(lexicon, n_fields), []
    if states.scheme and n_fields == 1:
        names = [_count_names(fold, states.scheme, by_character) for fold in folds]
    listed, longest = pack_lexicon(words + _name_entries(names), by_character)
    lists_tokens = bool(words) or (longest > 0 and not by_character)
    settings = states.settings() | {
        "training": training,
        "templates": crf_templates(n_fields, by_character, lists_tokens, longest > 1),
        "n_fields": n_fields,
        "longest_phrase": longest,
        "is_character_level": by_character,
        "pruning": states.pruning(is_crf=True),
    }
    if known:
        settings["profile"] = profile_of(known, list(counts.values()))
    arrays = Scores(len(states.names)).arrays() | listed | pack_known(known, n_fields)
    arrays |= pack_samples(list(counts), list(counts.values()))
    blank = ModelFile.pack("tagger", settings, arrays)

    readings: list[Reading] = []
    for number, fold in enumerate(folds if names else ()):
        others = _name_entries(names[:number] + names[number + 1 :])
        readings.append((blank.replace({}, pack_lexicon(words + others, by_character)[0]), fold))
    return blank, readings


def _words_of(lexicon: WordList | None, n_fields: int) -> list[Entry]:
    if lexicon is None:
        return []
    if not n_fields:
        raise InputError("a lexicon is of no use with dicts, which have no text to look up")
    if words := list(read_entries(lexicon)):
        return words
    raise InputError("the lexicon has no words")


def _count_names(sentences: Iterable[Sentence], scheme: Scheme, by_character: bool) -> Names:
    join, shortest = ("".join, 2) if by_character else (" ".join, 1)
    return Counter(
        (join(sentence.tokens[start:end]), label)
        for sentence in sentences
        for label, start, end in scheme.spans(sentence.tags)
        if end - start >= shortest
    )


def _name_entries(parts: Iterable[Names]) -> list[Entry]:
    """Each name with its commonest label, which no tag of a word list can be mistaken for."""
    entries: dict[str, Entry] = {}
    for (text, label), count in sum(parts, Counter()).most_common():
        if text.strip():
            entries.setdefault(text, (text, count * _NAME_WEIGHT, f"SPAN {label}"))
    return list(entries.values())
