"""What `evaluate` returns. Figures are fractions of 1, and `str` shows them as percentages."""

from collections.abc import Mapping
from typing import Any, NamedTuple

_N_CONFUSIONS = 10


class Share(NamedTuple):
    """How many of some items are right."""

    n_right: int
    n_items: int


class Score(NamedTuple):
    """Precision, recall and F1. Each is 0 where there is nothing to divide by."""

    n_right: int
    n_predicted: int
    n_gold: int

    @property
    def precision(self) -> float:
        return self.n_right / max(self.n_predicted, 1)

    @property
    def recall(self) -> float:
        return self.n_right / max(self.n_gold, 1)

    @property
    def f1(self) -> float:
        return 2 * self.n_right / max(self.n_predicted + self.n_gold, 1)

    def as_dict(self) -> dict[str, Any]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1, **self._asdict()}


class SegmentationReport:
    """Word scores. `unseen_recall` is None if no gold word is known to be new to the model."""

    def __init__(self, words: Score, unseen: Share | None) -> None:
        self.words = words
        self.precision, self.recall, self.f1 = words.precision, words.recall, words.f1
        self.unseen_recall = _rate(unseen)
        self.n_unseen = unseen.n_items if unseen else None

    def as_dict(self) -> dict[str, Any]:
        unseen = {"unseen_recall": self.unseen_recall, "n_unseen": self.n_unseen}
        return self.words.as_dict() | unseen

    def __repr__(self) -> str:
        return _figures(
            ("precision", self.precision, f"of {self.words.n_predicted:,} predicted words"),
            ("recall", self.recall, f"of {self.words.n_gold:,} gold words"),
            ("F1", self.f1, ""),
            ("unseen recall", self.unseen_recall, f"of {self.n_unseen or 0:,} unseen words"),
        )


class TaggingReport:
    """Tag scores. `precision`, `recall` and `f1` are over entities, and None without a scheme."""

    def __init__(
        self,
        by_tag: dict[str, Score],
        known: Share | None,
        unknown: Share | None,
        by_entity: dict[str, Score] | None,
        confusions: list[tuple[str, str, int]],
    ) -> None:
        self.by_tag = by_tag
        self.by_entity = by_entity or {}
        self.confusions = confusions  # (gold, predicted, count), commonest first
        tokens = _total(by_tag)
        self.accuracy, self.n_tokens = tokens.recall, tokens.n_gold
        self.known_accuracy, self.unknown_accuracy = _rate(known), _rate(unknown)
        self.n_unknown = unknown.n_items if unknown else None
        entities = None if by_entity is None else _total(by_entity)
        self.precision = entities.precision if entities else None
        self.recall = entities.recall if entities else None
        self.f1 = entities.f1 if entities else None

    def as_dict(self) -> dict[str, Any]:
        overall = ("accuracy", "known_accuracy", "unknown_accuracy", "n_tokens", "n_unknown")
        return {
            **{name: getattr(self, name) for name in (*overall, "precision", "recall", "f1")},
            "by_entity": {label: score.as_dict() for label, score in self.by_entity.items()},
            "by_tag": {tag: score.as_dict() for tag, score in self.by_tag.items()},
            "confusions": [
                {"gold": gold, "predicted": predicted, "count": count}
                for gold, predicted, count in self.confusions[:_N_CONFUSIONS]
            ],
        }

    def __repr__(self) -> str:
        n_unknown = self.n_unknown or 0
        sections = [
            _figures(
                ("accuracy", self.accuracy, f"of {self.n_tokens:,} tokens"),
                ("  known", self.known_accuracy, f"of {self.n_tokens - n_unknown:,}"),
                ("  unknown", self.unknown_accuracy, f"of {n_unknown:,}"),
                ("entity precision", self.precision, ""),
                ("entity recall", self.recall, ""),
                ("entity F1", self.f1, ""),
            )
        ]
        if self.by_entity:
            sections.append(_table("entity", self.by_entity))
        sections.append(_table("tag", self.by_tag))
        if self.confusions:
            commonest = self.confusions[:_N_CONFUSIONS]
            lines = [f"{count:>7,}  {gold} -> {predicted}" for gold, predicted, count in commonest]
            sections.append("\n".join(["  count  gold -> predicted", *lines]))
        return "\n\n".join(sections)


def _rate(share: Share | None) -> float | None:
    return share.n_right / share.n_items if share and share.n_items else None


def _total(scores: Mapping[str, Score]) -> Score:
    return Score(*map(sum, zip((0, 0, 0), *scores.values(), strict=True)))


def _figures(*rows: tuple[str, float | None, str]) -> str:
    return "\n".join(
        f"{name:<16} {100 * value:6.2f}  {remark}".rstrip()
        for name, value, remark in rows
        if value is not None
    )


def _table(title: str, scores: Mapping[str, Score]) -> str:
    width = max(map(len, [title, *scores]))
    rows = (
        f"{label:<{width}} {100 * score.precision:10.2f} {100 * score.recall:7.2f} "
        f"{100 * score.f1:7.2f} {score.n_gold:9,}"
        for label, score in scores.items()
    )
    return "\n".join([f"{title:<{width}}  precision  recall      F1      gold", *rows])
