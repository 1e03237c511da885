"""Files from the first release must open in every later one, and answer as they did.

Never replace a file in saved_models. Running this module adds one for each new recipe.
"""

import gzip
import json
from pathlib import Path

import pytest
from tiny_models import RECIPES, answer

import hmmc

FOLDER = Path(__file__).with_name("saved_models")
COUNTED = ["segmenter-textbook", "segmenter-hmm", "tagger-textbook", "tagger-hmm", "tagger-tuples"]


@pytest.mark.parametrize("name", RECIPES)
def test_a_saved_model_answers_as_it_did(name):
    path, numbers = answer(hmmc.load(FOLDER / f"{name}.hmmc.gz"))
    expected_path, expected_numbers = json.loads((FOLDER / "answers.json").read_bytes())[name]
    assert path == expected_path
    assert numbers == pytest.approx(expected_numbers, rel=1e-5)


@pytest.mark.parametrize("name", COUNTED)
def test_saved_counts_still_mean_the_same(name, content_of):
    saved, fresh = hmmc.load(FOLDER / f"{name}.hmmc.gz"), RECIPES[name]()
    assert content_of(saved.merge(fresh)) == content_of(fresh.merge(fresh))


def add_missing_models():
    listing, draft = FOLDER / "answers.json", FOLDER / "draft.hmmc"
    answers = json.loads(listing.read_bytes())
    for name in RECIPES.keys() - answers.keys():
        RECIPES[name]().save(draft)
        answers[name] = answer(hmmc.load(draft))
        (FOLDER / f"{name}.hmmc.gz").write_bytes(gzip.compress(draft.read_bytes(), mtime=0))
        draft.unlink()
    lines = (f'"{name}": {json.dumps(answers[name], ensure_ascii=False)}' for name in RECIPES)
    listing.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    add_missing_models()
