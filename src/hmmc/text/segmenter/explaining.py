"""Names the rows behind a segmenter's decisions, and its strongest ones."""

from collections import Counter
from typing import Any

import numpy as np

from hmmc._native.segmenting.decoder import Decoder
from hmmc.storage import ModelFile
from hmmc.text.counts import unpack
from hmmc.text.explanations import Contribution, Decision, Explanation, StrongEntry
from hmmc.text.segmenter.edges import (
    CLAIMED,
    FIXED,
    HINT_TERM,
    NGRAM_TERMS,
    SHAPE_TERM,
    Analysis,
    analyse,
)
from hmmc.text.segmenter.inference import edge_posteriors
from hmmc.text.segmenter.ngrams import CODE, UNKNOWN
from hmmc.text.segmenter.packing import UNITS_PER_NAT, read_rows, read_scores
from hmmc.text.segmenter.tagsets import TagSet

_EDGE_SIGN = "␣"


def explain(file: ModelFile, decoder: Decoder, tag_set: TagSet, text: str) -> Explanation:
    """A decision for each character but whitespace."""
    analysis, rows = analyse(decoder, text), read_rows(file)
    if not len(analysis.ends):
        return Explanation([], 0.0)
    posteriors = edge_posteriors(analysis, rows)
    n_edges = rows.shape[1]
    edges, sources = analysis.edges.tolist(), _sources(analysis, text)
    tags = np.array([tag_set.names[tag_set.tag(edge)] for edge in range(n_edges)])

    tag_posteriors = posteriors @ (tags[:, None] == np.array(tag_set.names))

    def scores_at(step: int, edge: int) -> Counter[str]:
        scores: Any = Counter()
        units = rows[analysis.terms[step], edge].tolist()
        for term, source in sources[step].items():
            scores[source] += units[term] / UNITS_PER_NAT
        return scores  # type: ignore[no-any-return]

    def leads_over(step: int, rival: int) -> Counter[str]:
        """Against the path with those boundaries moved in which the rival edge differs."""
        leads: Counter[str] = Counter()
        moved, reach = edges[step] ^ rival, n_edges.bit_length()
        for other in range(max(0, step - reach), min(len(edges), step + reach)):
            # A boundary's bit is one place higher in each later step's edge.
            flips = (moved << other - step if other > step else moved >> step - other) % n_edges
            if flips and analysis.ends[min(step, other) : max(step, other)].all():
                leads.update(scores_at(other, edges[other]))
                leads.subtract(scores_at(other, edges[other] ^ flips))
        return leads

    decisions = []
    for step in np.flatnonzero(analysis.ends).tolist():
        end, tag = analysis.ends[step], str(tags[edges[step]])
        probabilities = dict(zip(tag_set.names, tag_posteriors[step].tolist(), strict=True))
        scores = scores_at(step, edges[step])
        if not analysis.ends[step + 1]:
            scores.update(scores_at(step + 1, edges[step + 1]))
        rule = _rule(analysis, end, len(text))
        decision = Decision(text[end - 1], tag, probabilities, _strongest_first(scores), [], rule)
        if decision.runner_up:
            rival = int(np.argmax(posteriors[step] * (tags == decision.runner_up)))
            decision.reasons.extend(_strongest_first(leads_over(step, rival)))
        decisions.append(decision)
    return Explanation(decisions, analysis.score)


def strongest_entries(file: ModelFile, n_entries: int) -> list[StrongEntry]:
    """The n-grams of the longest kind that most prefer one way of being cut to any other."""
    tables = read_scores(file).tables
    n = max(n for n, table in enumerate(tables, 1) if len(table.keys))
    keys, rows = tables[n - 1]
    patterns = rows[:, 0].reshape(len(keys), -1, 2 << n).mean(axis=1)
    ranked = np.sort(patterns, axis=1)
    leads = ranked[:, -1] - ranked[:, -2]
    entries = []
    for place in np.argsort(-leads, kind="stable")[:n_entries]:
        codes = [int(column[0]) for column in unpack(keys[place : place + 1], [CODE] * n)]
        chars = [
            "\ufffd" if code == UNKNOWN else chr(code).replace(" ", _EDGE_SIGN) for code in codes
        ]
        bars = ["|" * int(bit) for bit in f"{patterns[place].argmax():0{n + 1}b}"]
        cut = "".join(map("".join, zip(bars, [*chars, ""], strict=True)))
        entries.append(StrongEntry("".join(chars), cut, float(leads[place])))
    return entries


def _sources(analysis: Analysis, text: str) -> list[dict[int, str]]:
    """What each term of each step stands for."""
    sources, window = [], _EDGE_SIGN * 3
    for end in analysis.ends.tolist():
        window = window[1:] + (text[end - 1] if end else _EDGE_SIGN)
        named = {term: window[3 - ago - n : 3 - ago] for term, n, ago in NGRAM_TERMS}
        sources.append({**named, HINT_TERM: "word list", SHAPE_TERM: "character types"})
        window = window if end else _EDGE_SIGN * 3
    return sources


def _rule(analysis: Analysis, end: int, length: int) -> str | None:
    mark = analysis.marks[end]
    if mark & CLAIMED:
        return "user word or pattern"
    return "built-in rule" if mark & FIXED and end < length else None


def _strongest_first(scores: Counter[str]) -> list[Contribution]:
    return [Contribution(source, score) for source, score in scores.most_common() if score]
