"""Shows why a tagger chose its tags, and what it is surest of."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from hmmc._native.tagging.atoms import text_atom
from hmmc._native.tagging.tables import Tables
from hmmc._native.tagging.views import keys_of, scores_of
from hmmc.storage import ModelFile
from hmmc.text.explanations import Contribution, Decision, Explanation, StrongEntry
from hmmc.text.tagger.fixing import Fixed, Fixer
from hmmc.text.tagger.lattices import Lattices
from hmmc.text.tagger.opening import templates_of
from hmmc.text.tagger.packing import unpack_samples
from hmmc.text.tagger.templates import HINT, WINDOW, Template, is_state, split_term
from hmmc.text.tagger.tokens import word_of

_Terms = dict[tuple[int, str], float]  # by step and source


class Explainer:
    """Reads the tables afresh for one sentence, so its sums are a check on the search's."""

    def __init__(
        self, file: ModelFile, tables: Tables, lattices: Lattices, tokens: Sequence[Any]
    ) -> None:
        self._tables, self._lattices, self._tokens = tables, lattices, tokens
        self._templates = templates_of(file)
        self._has_dicts = not file.settings["n_fields"]
        n_states = len(file.settings["states"])
        self._transitions = np.reshape(file.array("transitions"), (n_states, n_states))
        with lattices.workspace() as workspace:
            self._keys = keys_of(workspace, [tokens], with_end=True).T.tolist()

    def explain(self, tags: list[str], fixer: Fixer, fixed: Fixed | None) -> Explanation:
        n_tokens = len(tags)
        allowed_by = partial(fixer.allowed, n_tokens=n_tokens)
        fixed = fixer.by_position(fixed, n_tokens)
        score, states = self._best(allowed_by(dict(enumerate(tags))))
        probabilities = self._lattices.probabilities(self._tokens, allowed_by(fixed))
        decisions = []
        for position, tag in enumerate(tags):
            # The move to the sentence's end counts towards the last token.
            steps = range(position, position + 1 + (position == n_tokens - 1))
            terms = self.terms(states, steps)
            contributions = [Contribution(source, value) for (_, source), value in terms.items()]
            token = "" if self._has_dicts else word_of(self._tokens[position])
            rule = "fixed" if position in fixed else None
            decision = Decision(token, tag, probabilities[position], contributions, [], rule)
            if decision.runner_up:
                _, rival = self._best(allowed_by({**fixed, position: decision.runner_up}))
                decision = decision._replace(reasons=self._differences(states, rival, position))
            decisions.append(decision)
        return Explanation(decisions, score)

    def _best(self, allowed: bytes | None) -> tuple[float, list[int]]:
        score, states = self._lattices.lattice(self._tokens, allowed).best_path()
        return score, states.tolist()

    def _differences(self, states: list[int], rival: list[int], place: int) -> list[Contribution]:
        changed = np.flatnonzero(np.not_equal(states, rival))
        steps = range(changed[0], min(changed[-1] + 3, len(states) + 1))
        ours, theirs = self.terms(states, steps), self.terms(rival, steps)
        leads = []
        for step, source in ours | theirs:
            lead = ours.get((step, source), 0.0) - theirs.get((step, source), 0.0)
            leads.append((lead, source if step == place else f"{source} at {step - place:+}"))
        return [Contribution(source, lead) for lead, source in sorted(leads, reverse=True) if lead]

    def terms(self, states: list[int], steps: range) -> _Terms:
        terms: _Terms = {}
        for step in steps:
            history = [states[i] if 0 <= i < len(states) else 0 for i in range(step - 2, step + 1)]
            ending = " at the end" if step == len(states) else ""
            terms[step, f"tag[-1]{ending}"] = float(self._transitions[history[1], history[2]])
            for template, key in zip(self._templates, self._keys[step], strict=True):
                if score := self._score(template, key, step, history):
                    terms[step, self._source(template, step) + ending] = score
            for name, value in self._tokens[step] if self._has_dicts and not ending else ():
                score = value * self._tables.row_score(text_atom(name), history[2])
                terms[step, name] = terms.get((step, name), 0.0) + score
        return terms

    def _score(self, template: Template, key: int, step: int, history: list[int]) -> float:
        if template.kind > WINDOW:
            return self._tables.cell_score(key, [history[2 + i] for i in template.tag_offsets])
        if template.kind == HINT or step == len(self._tokens):
            return 0.0
        if template.skips_known and self._tables.knows(self._tokens[step]):
            return 0.0
        return self._tables.row_score(key, history[2])

    def _source(self, template: Template, step: int) -> str:
        terms = [self._filled(term, step) for term in template.name.split() if term != "tag[0]"]
        prefix = "" if 0 in template.tag_offsets else "back-off from "
        return prefix + " ".join(terms) or "prior"

    def _filled(self, term: str, step: int) -> str:
        """`suffix2[0]` as `suffix2[0]=ed`, and `shape[0]` as `shape[0](Paris)`."""
        atom, offset = split_term(term)
        if is_state(term) or not 0 <= step + offset < len(self._tokens):
            return term
        token = self._tokens[step + offset]
        word, kind = word_of(token), atom.rstrip("0123456789")
        n = int(atom.removeprefix(kind) or 0)
        shown = {"prefix": word[:n], "suffix": word[-n:], "length": len(word)}
        shown |= dict.fromkeys(("token", "symbol", "word"), word)
        if kind == "field":
            return f"{term}={token[n]}"
        return f"{term}={shown[kind]}" if kind in shown else f"{term}({word})"


def strongest_entries(file: ModelFile, lattices: Lattices, n_entries: int) -> list[StrongEntry]:
    """Of the commonest tokens, or features of dicts, those that alone most prefer one tag."""
    entries = []
    for token in unpack_samples(file):
        with lattices.workspace() as workspace:
            scores = scores_of(workspace, [token if file.settings["n_fields"] else ((token, 1.0),)])
        ranked = np.argsort(-scores[0, 1:], kind="stable") + 1
        tags = lattices.names(ranked)
        rival = next(
            (state for state, tag in zip(ranked, tags, strict=True) if tag != tags[0]), ranked[0]
        )
        entries.append(
            StrongEntry(str(token), tags[0], float(scores[0, ranked[0]] - scores[0, rival]))
        )
    return sorted(entries, key=lambda entry: -entry.score)[:n_entries]
