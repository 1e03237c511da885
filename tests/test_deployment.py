"""What a small device or a pre-fork server relies on."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import hmmc

HEAVY = {"dataclasses", "hashlib", "importlib", "math", "numpy", "pathlib", "struct", "typing"}


def run(program):
    """The output of a new Python, in which no site hook imports anything first."""
    root = str(Path(hmmc.__file__).resolve().parents[1])
    command = [sys.executable, "-S", "-c", program]
    environment = os.environ | {"PYTHONPATH": root, "PYTHONUTF8": "1"}
    return subprocess.check_output(command, env=environment, encoding="utf-8", timeout=60)


def test_a_first_cut_imports_nothing_heavy():
    imported = run("import hmmc, sys; hmmc.cut('北京'); print(*sys.modules)").split()
    assert HEAVY.isdisjoint(imported)


def test_the_bundled_models_work_without_any_dependency():
    output = run("""
import sys
sys.modules["numpy"] = sys.modules["tqdm"] = None
import hmmc, hmmc.capi.segmenter
text = "我们在北京"
print(hmmc.Segmenter.bundled().cut_batch([text]), hmmc.pos(text), hmmc.entities(text))
""")
    text = "我们在北京"
    assert output == f"{[hmmc.cut(text)]} {hmmc.pos(text)} {hmmc.entities(text)}\n"


def test_a_command_works_without_dependencies_or_names_the_missing_one(tmp_path):
    (tmp_path / "text.txt").write_text("我们在北京\n", encoding="utf-8")
    output = run(f"""
import os, sys
sys.modules["numpy"], sys.stderr = None, sys.stdout
from hmmc.cli import main
os.chdir({str(tmp_path)!r})
main(["segment", "text.txt"])
main(["inspect", "bundled:segmenter"])
""")
    assert output == "我们 在 北京\nhmmc: this command needs numpy, which is not installed\n"


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_forked_worker_shares_the_models_pages():
    output = run("""
import hmmc, os
segmenter = hmmc.Segmenter.bundled()
texts = [chr(0x4E00 + i) + "们在北京" for i in range(20_000)]
words = segmenter.cut_batch(texts, n_threads=2)
if os.fork() == 0:
    assert segmenter.cut_batch(texts, n_threads=2) == words
    print(open("/proc/self/smaps").read().split("segmenter.hmmc")[1].split("VmFlags")[0])
else:
    os.wait()
""")
    kilobytes = {row[0]: row[1] for row in map(str.split, output.splitlines()) if row}
    assert int(kilobytes["Rss:"]) > 0
    assert kilobytes["Private_Clean:"] == kilobytes["Private_Dirty:"] == "0"
