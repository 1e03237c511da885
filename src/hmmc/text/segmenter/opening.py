"""Hands a file's arrays to the compiled decoder, which uses them in place."""

from hmmc._native.segmenting.decoder import Decoder
from hmmc._native.segmenting.scorer import Scorer
from hmmc.storage import ModelFile


def open_decoder(file: ModelFile) -> Decoder:
    tables = [
        (file.array(f"{n}grams.pilots"), file.array(f"{n}grams.slots"))
        for n in range(2, file.settings["n_tables"] + 2)
    ]
    alphabet, symbols, unigrams, rows = map(file.array, ["alphabet", "symbols", "unigrams", "rows"])
    _, n_edges = file.shape("rows")
    return Decoder(
        Scorer(alphabet, symbols, unigrams, tables, rows, n_edges, file.settings["wide"])
    )
