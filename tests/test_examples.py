"""The examples run, and reach their results."""

import re
import runpy
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


@pytest.fixture
def run(monkeypatch, capsys):
    def run(script, *arguments):
        monkeypatch.setattr(sys, "argv", [script, *map(str, arguments)])
        runpy.run_path(str(EXAMPLES / script), run_name="__main__")
        return capsys.readouterr().out

    return run


def figures(pattern, output):
    return [float(figure) for figure in re.findall(pattern, output)]


def test_weather(run):
    output = run("weather.py")
    assert "0.033612" in output
    assert figures(r"largest error: (\S+)", output)[0] < 0.03


def test_casino(run, tmp_path):
    true, learned = figures(r"(\S+)% of dice", run("casino.py", tmp_path / "casino.png"))
    assert learned > true - 2 > 75
    assert (tmp_path / "casino.png").stat().st_size


def test_stock_regimes(run, data):
    output = run("stock_regimes.py", data / "series" / "EuStockMarkets.csv")
    one_state, two_states = figures(r"(\S+) nats", output)
    assert two_states > one_state


def test_earthquakes(run, data):
    assert "BIC chooses 2 states" in run("earthquakes.py", data / "series" / "earthquakes.txt")


def test_posterior_features(run, data):
    plain, helped = figures(
        r"AUC (\S+)", run("posterior_features.py", data / "series" / "SP500.csv")
    )
    assert helped > plain + 0.05


def test_genes(run, data):
    pytest.importorskip("Bio")
    output = run("genes.py", data / "genomes" / "GCF_000023685.1.gbff")
    assert figures(r"reading frame: (\S+)%", output)[0] > 95


def test_spoken_digits(run, data):
    pytest.importorskip("python_speech_features")
    assert figures(r"(\S+)%", run("spoken_digits.py", data / "spoken-digits"))[0] >= 95


def test_bilstm_crf(run, tmp_path):
    pytest.importorskip("torch")
    corpus = tmp_path / "names.txt"
    corpus.write_text("Ann B-PER\nLee I-PER\nleft O\nRome B-LOC\n\n" * 40, encoding="utf-8")
    assert run("bilstm_crf.py", corpus, corpus) == "gradcheck passes: True\nentity F1: 100.0%\n"


def test_projected_tagger(run, data):
    output = run(
        "projected_tagger.py",
        data / "ud-english-ewt" / "en_ewt-ud-train.conllu",
        data / "raw-chinese" / "tatoeba" / "cmn.txt",
        data / "ud-chinese" / "zh_gsdsimp-ud-test.conllu",
    )
    one_tag, projected = figures(r"(\S+)%", output)
    assert projected > one_tag + 20
