import json
import random
import re
from functools import partial

import pytest
from seqeval import scheme as seqeval_schemes
from seqeval.metrics import classification_report
from sklearn.metrics import precision_recall_fscore_support

import hmmc
from hmmc.text.metrics import score_tags, score_words
from hmmc.text.schemes import Scheme


def with_tokens(sequences):
    return [[(f"w{position}", tag) for position, tag in enumerate(tags)] for tags in sequences]


def test_word_scores_equal_those_worked_out_on_paper():
    gold = [["研究", "生命", "的", "起源"], ["人", "人人"]]
    predicted = [["研究生", "命", "的", "起源"], ["人人", " ", "人"]]
    report = score_words(gold, predicted, {"研究", "的", "人", "人人"}.__contains__)
    assert (report.precision, report.recall, report.f1) == (2 / 6, 2 / 6, 2 / 6)
    assert (report.unseen_recall, report.n_unseen) == (1 / 2, 2)
    assert "33.33" in str(report)
    assert json.loads(json.dumps(report.as_dict()))["n_gold"] == 6


def test_precision_and_recall_differ_when_words_are_joined():
    report = score_words([["a", "b", "c"]], [["ab", "c"]])
    assert (report.precision, report.recall, report.f1) == (1 / 2, 1 / 3, 2 / 5)
    assert report.unseen_recall is None


def test_tag_scores_equal_those_worked_out_on_paper():
    gold = with_tokens([["N", "V", "N", "N"], ["N"]])
    report = score_tags(gold, [["N", "N", "V", "V"], ["N"]], {"w0", "w1"}.__contains__)
    assert (report.accuracy, report.known_accuracy, report.unknown_accuracy) == (2 / 5, 2 / 3, 0)
    assert report.confusions == [("N", "V", 2), ("V", "N", 1)]
    assert report.f1 is None
    assert "N -> V" in str(report)
    assert json.loads(json.dumps(report.as_dict()))["by_tag"]["N"]["recall"] == 2 / 4


def test_scores_by_tag_equal_scikit_learns():
    rng = random.Random(0)
    gold, predicted = rng.choices("ACDF", k=200), rng.choices("ACDG", k=200)
    report = score_tags(with_tokens([gold]), [predicted])
    columns = precision_recall_fscore_support(gold, predicted, zero_division=0)
    for score, *expected in zip(report.by_tag.values(), *columns, strict=True):
        assert [score.precision, score.recall, score.f1, score.n_gold] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "peer_name"),
    [("BIO", "IOB2"), ("IOB1", "IOB1"), ("BIOES", "IOBES"), ("BMES", "IOBES"), ("BILOU", "BILOU")],
)
def test_entity_scores_equal_seqevals_strict_mode(name, peer_name):
    rng, scheme = random.Random(0), Scheme(name)
    tag_set = [tag for label in "XY" for tag in scheme.tags([(label, 0, 1), (label, 1, 4)], 5)]

    def with_slips(tags, rate):
        slipped = [rng.choice(tag_set) if rng.random() < rate else tag for tag in tags]
        # In IOB1, seqeval lets a stray B also spoil a well-formed span just before it.
        spoils = name == "IOB1" and re.search(r"B-X B-Y|B-Y B-X", " ".join(slipped))
        return tags if spoils else slipped

    def for_peer(sequences):
        return [[tag.replace("M-", "I-") for tag in tags] for tags in sequences]

    clean = [scheme.recode(rng.choices(tag_set, k=rng.randint(1, 12))) for _ in range(500)]
    gold = [with_slips(tags, 0.02) for tags in clean]
    predicted = [with_slips(tags, 0.2) for tags in clean]
    report = score_tags(with_tokens(gold), predicted)
    expected = classification_report(
        for_peer(gold),
        for_peer(predicted),
        mode="strict",
        scheme=getattr(seqeval_schemes, peer_name),
        output_dict=True,
    )
    for label, score in {**report.by_entity, "micro avg": report}.items():
        peer = [expected[label][key] for key in ("precision", "recall", "f1-score")]
        assert [score.precision, score.recall, score.f1] == pytest.approx(peer, abs=1e-12)


def test_gold_in_another_scheme_is_recoded():
    gold = with_tokens([["B-X", "I-X", "O", "B-Y"]])
    report = score_tags(gold, [["B-X", "E-X", "O", "S-Y"]], scheme=Scheme("BIOES"))
    assert report.f1 == report.accuracy == 1


@pytest.mark.parametrize(
    ("score", "gold", "predicted", "message"),
    [
        (score_words, [], [], "empty"),
        (score_words, [["a"], ["b"]], [["a"], ["c"]], "sentence 2"),
        (score_words, [["a"]], [], "1 gold sentences but 0"),
        (score_tags, [[]], [[]], "empty"),
        (partial(score_tags, scheme=Scheme("BIO")), [[("a", "0")]], [["O"]], "sentence 1: .0."),
        (score_tags, [[("a", "N")]], [["N", "V"]], "1 tokens but 2 tags"),
    ],
)
def test_unscorable_input_is_refused(score, gold, predicted, message):
    with pytest.raises(hmmc.InputError, match=message):
        score(gold, predicted)
