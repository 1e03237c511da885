from itertools import pairwise, product

import pytest

import hmmc
from hmmc.text.schemes import Scheme, recognise

SPANS = [("PER", 0, 1), ("PER", 1, 4), ("LOC", 4, 6), ("ORG", 7, 8)]
SPELLINGS = {
    Scheme("BIO"): "B-PER B-PER I-PER I-PER B-LOC I-LOC O B-ORG",
    Scheme("IOB1"): "I-PER B-PER I-PER I-PER I-LOC I-LOC O I-ORG",
    Scheme("BIOES"): "S-PER B-PER I-PER E-PER B-LOC E-LOC O S-ORG",
    Scheme("BMES"): "S-PER B-PER M-PER E-PER B-LOC E-LOC O S-ORG",
    Scheme("BILOU"): "U-PER B-PER I-PER L-PER B-LOC L-LOC O U-ORG",
    Scheme("BIO", "_", True): "b_PER b_PER i_PER i_PER b_LOC i_LOC o b_ORG",
}


@pytest.mark.parametrize("scheme", SPELLINGS, ids=str)
def test_each_scheme_is_recognised_read_and_written(scheme):
    tags = SPELLINGS[scheme].split()
    assert recognise([tags]) == scheme
    assert scheme.spans(tags) == scheme.spans(tags, strict=True) == SPANS
    assert scheme.tags(SPANS, len(tags)) == tags
    for other in SPELLINGS.values():
        assert scheme.recode(other.split()) == tags


@pytest.mark.parametrize("scheme", SPELLINGS, ids=str)
def test_legal_sequences_are_exactly_those_that_spans_spell(scheme):
    tag_set = {tag for label in "XY" for tag in scheme.tags([(label, 0, 1), (label, 1, 4)], 5)}
    for tags in map(list, product(sorted(tag_set), repeat=4)):
        is_legal = all(scheme.allows(*move) for move in pairwise([None, *tags, None]))
        assert is_legal == (scheme.recode(tags) == tags), tags


@pytest.mark.parametrize(
    "tags", ["DT NN", "O O", "n v b m e s", "E E I I E", "S B B S", "B-PER X", "I I B O I", ""]
)
def test_other_tags_have_no_scheme(tags):
    assert recognise([tags.split()]) is None


def test_bare_position_tags_have_an_empty_label():
    scheme = recognise([list("BMESBE")])
    assert scheme.spans(list("BMES")) == [("", 0, 3), ("", 3, 4)]
    assert scheme.tags([("", 0, 2)], 2) == ["B", "E"]


def test_a_slip_does_not_change_the_scheme():
    assert recognise([["B-X", "I-X"], ["O", "B-X"], ["O", "I-X"]]).name == "BIO"


def test_ill_formed_spans_are_mended_or_left_out():
    tags = ["I-X", "E-X", "B-X", "O", "S-Y"]
    assert Scheme("BIOES").spans(tags) == [("X", 0, 2), ("X", 2, 3), ("Y", 4, 5)]
    assert Scheme("BIOES").spans(tags, strict=True) == [("Y", 4, 5)]


def test_a_label_may_hold_a_hyphen():
    assert Scheme("BIO").spans(["B-creative-work"]) == [("creative-work", 0, 1)]


def test_a_foreign_tag_is_named():
    with pytest.raises(hmmc.InputError, match="'NN'"):
        Scheme("BIO").spans(["O", "NN"])
