"""How the tags of a jieba dictionary read as Universal Dependencies' parts of speech."""

_JIEBA_TAGS = {
    "ADJ": "a ag b z",
    "ADP": "p f",
    "ADV": "ad d df dg vd zg",
    "AUX": "ug ul uz",
    "CCONJ": "c",
    "DET": "rz",
    "INTJ": "e o",
    "NOUN": "an g j l n ng q s t tg vn",
    "NUM": "m mg mq",
    "PART": "h k u ud uj uv y",
    "PRON": "r rg rr",
    "PROPN": "nr nrfg nrt ns nt nw nz per loc org",
    "PUNCT": "w",
    "SCONJ": "",
    "SYM": "",
    "VERB": "i v vg vi vq",
    "X": "x eng",
}
# A UPOS tag stands for itself.
JIEBA_TO_UPOS = {
    tag: upos for upos, tags in _JIEBA_TAGS.items() for tag in [*tags.split(), upos.lower()]
}
