"""Turns tagged sentences into the numbered features that the CRF trainer takes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hmmc._native.tagging.atoms import text_atom
from hmmc._native.tagging.search import Workspace
from hmmc._native.tagging.views import keys_of, look_up_all
from hmmc.storage import ModelFile
from hmmc.text.counts import Keys, tally
from hmmc.text.crf import Examples
from hmmc.text.tables import build_table
from hmmc.text.tagger.opening import EXACT, open_tables, templates_of
from hmmc.text.tagger.packing import ROW_BITS
from hmmc.text.tagger.states import Numbers, number_items
from hmmc.text.tagger.templates import WINDOW
from hmmc.text.tagger.tokens import Sentence

Reading = tuple[ModelFile, Sequence[Sentence]]

# In a corpus this large, a run of tokens that is seen once is not worth its row.
_MANY_TOKENS = 50_000


class Featuriser:
    """Numbers the features of the first sentences that it is given, from 1. Others are 0."""

    def __init__(self, file: ModelFile, skipped: Sequence[int] = ()) -> None:
        """The templates are those of the file, less the `skipped` ones."""
        self._file = file
        self._templates = templates_of(file)
        self._used = [i for i in range(len(self._templates)) if i not in skipped]
        self.keys = np.zeros(0, np.uint64)

    def examples(
        self, sentences: Sequence[Sentence], gold: Numbers, readings: Sequence[Reading] = ()
    ) -> Examples:
        """`readings` are the same sentences in runs, each with a model whose lexicon it uses."""
        lengths = np.array([len(sentence) for sentence in sentences], np.int64)
        if self._templates:
            ids = self._from_templates(readings or [(self._file, sentences)])
            return Examples(np.arange(len(gold) + 1) * ids.shape[1], ids.ravel(), gold, lengths)
        tokens = [token for sentence in sentences for token in sentence.tokens]
        starts = np.cumsum([0, *map(len, tokens)])
        names, numbers = number_items([[name for token in tokens for name, _ in token]], None)
        keys = np.array([text_atom(name) >> ROW_BITS for name in names[1:]], np.uint64)
        if not len(self.keys):
            self._remember(keys)
        values = np.array([value for token in tokens for _, value in token], np.float32)
        return Examples(starts, self._numbers(keys)[numbers[1:-1] - 1], gold, lengths, values)

    def _from_templates(self, readings: Sequence[Reading]) -> NDArray[np.int32]:
        runs = [
            keys_of(Workspace(open_tables(file), *EXACT), [each.tokens for each in sentences])
            for file, sentences in readings
        ]
        keys = np.concatenate(runs, axis=1) if len(runs) > 1 else runs[0]
        del runs
        keys >>= np.uint64(ROW_BITS)
        if not len(self.keys):
            self._remember(np.concatenate([self._worth_a_row(i, keys[i]) for i in self._used]))
        return np.stack([self._numbers(keys[i]) for i in self._used], axis=1)

    def _worth_a_row(self, template: int, keys: Keys) -> Keys:
        distinct, counts = tally(keys)
        is_run = self._templates[template].kind == WINDOW
        return distinct[counts > 1] if is_run and len(keys) > _MANY_TOKENS else distinct

    def _remember(self, keys: Keys) -> None:
        self.keys = tally(keys).keys
        self._table = build_table("features", self.keys, np.arange(len(self.keys)) + 1, ROW_BITS)

    def _numbers(self, keys: Keys) -> NDArray[np.int32]:
        return look_up_all(self._table["features.pilots"], self._table["features.slots"], keys)
