"""What `explain` and `inspect` return."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Contribution(NamedTuple):
    source: str  # an n-gram, a word or a feature
    score: float  # in nats


class Decision(NamedTuple):
    token: str
    tag: str
    probabilities: Mapping[str, float]  # of each tag that the token could take
    contributions: list[Contribution]  # over all decisions, they add up to the path's score
    reasons: list[Contribution]  # what puts the tag ahead of the runner-up, strongest first
    rule: str | None = None  # what, other than the model, had a say

    @property
    def probability(self) -> float:
        return self.probabilities[self.tag]

    @property
    def runner_up(self) -> str | None:
        others = {tag: prob for tag, prob in self.probabilities.items() if tag != self.tag and prob}
        return max(others, key=others.__getitem__, default=None)

    def __str__(self) -> str:
        heading = f"{self.token!r}  {self.tag} {self.probability:.3f}"
        if other := self.runner_up:
            heading += f", then {other} {self.probabilities[other]:.3f}"
        lines = [heading + (f"  [{self.rule}]" if self.rule else "")]
        for label, parts in ("score", self.contributions), ("lead", self.reasons[:4]):
            if parts:
                listed = ", ".join(f"{source} {score:+.2f}" for source, score in parts)
                lines.append(f"    {label:5} {listed}")
        return "\n".join(lines)


class Explanation(NamedTuple):
    decisions: list[Decision]
    score: float  # the decoder's own, in nats

    def __str__(self) -> str:
        return "\n".join([*map(str, self.decisions), f"score {self.score:.2f}"])

    def as_dict(self) -> dict[str, Any]:
        decisions = [
            {**each._asdict(), "probability": each.probability, "runner_up": each.runner_up}
            for each in self.decisions
        ]
        return {"decisions": decisions, "score": self.score}


class StrongEntry(NamedTuple):
    source: str
    favours: str
    score: float  # its lead over the next choice, in nats


class Inspection(NamedTuple):
    kind: str
    training: Mapping[str, Any]
    tags: list[str]
    n_bytes: int
    arrays: Mapping[str, int]  # bytes in each
    strongest: list[StrongEntry]

    def __str__(self) -> str:
        options = ", ".join(f"{name}={value}" for name, value in self.training.items())
        return "\n".join(
            [
                f"{self.kind}: {options}",
                f"tags: {' '.join(self.tags)}",
                f"size: {self.n_bytes:,} bytes",
                *(f"  {size:>12,}  {name}" for name, size in self.arrays.items()),
                "strongest entries:",
                *(
                    f"  {lead:+7.2f}  {source} → {favours}"
                    for source, favours, lead in self.strongest
                ),
            ]
        )

    def as_dict(self) -> dict[str, Any]:
        return {**self._asdict(), "strongest": [entry._asdict() for entry in self.strongest]}
