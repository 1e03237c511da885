"""The templates that a CRF is trained with, by the form of its tokens."""

_ANY = ["", "token[0]", "shape[0]", "word[-2]", "word[-1]", "word[1]", "word[2]"]
_ANY += ["shape[-1]", "shape[1]", "word[-1] word[0]", "word[0] word[1]"]

_WORDS = ["word[0]", "length[0]", "shape[0] suffix2[0]"]
_WORDS += [f"{affix}{n}[0]" for affix in ("prefix", "suffix") for n in range(1, 5)]
_WORDS += [f"{atom}[{offset}]" for atom in ("suffix1", "suffix3") for offset in (-1, 1)]

_CHARACTERS = ["word[-1] word[0] word[1]", "shape[-1] shape[0] shape[1]"]

_LISTED = ["listed_tag[0] listed_count[0]", "listed_tag[0] length[0]"]
_LISTED += [f"listed_tag[{offset}]" for offset in range(-2, 3)]
_PHRASES = ["phrase_start[0]", "phrase_middle[0]", "phrase_end[0]"]

_FIELD = [f"field[{offset}]" for offset in range(-2, 3)]
_FIELD_RUNS = [f"field[{offset}] field[{offset + 1}]" for offset in range(-2, 2)]
_FIELD_RUNS += [f"field[{offset - 1}] field[{offset}] field[{offset + 1}]" for offset in (-1, 0, 1)]
_FIELD_RUNS += ["word[-1] field[0]", "field[-1] word[0]", "word[0] field[1]", "field[0] word[1]"]
_FIELDS_WITH_RUNS = 8


def crf_templates(
    n_fields: int, is_character_level: bool, lists_tokens: bool, lists_phrases: bool
) -> list[str]:
    """The last two say what the model's lexicon holds. Dicts are their own features."""
    if not n_fields:
        return []
    contexts = _ANY + (_CHARACTERS if is_character_level else _WORDS)
    if lists_tokens:
        contexts += _LISTED + _PHRASES * lists_phrases
    contexts += [" ".join(_PHRASES)] * lists_phrases
    for field in range(1, n_fields):
        of_field = _FIELD + _FIELD_RUNS * (field <= _FIELDS_WITH_RUNS)
        contexts += [context.replace("field", f"field{field}") for context in of_field]
    return [f"{context} tag[0]".lstrip() for context in contexts]
