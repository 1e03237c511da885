"""A new process beside rjieba's: time from its start to its exit, and peak memory. Needs Linux.

Processes run in an empty virtual environment, so that no other package's hooks are timed.
The megabyte is unseen text, cut a sentence at a time.
"""

import os
import subprocess
import venv
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import hmmc
from bench.chinese import unseen_sentences
from bench.harness import Case

CUTTERS = {
    "hmmc": "from hmmc import cut",
    "hmmc, 1 MB model": "import hmmc; cut = hmmc.load('small.hmmc').cut",
    "rjieba": "from rjieba import cut",
    "bare Python": "cut = len",
}
CUT_ONE = "cut('我们在北京')"
CUT_ALL = "for line in open('text.txt', encoding='utf-8'): cut(line)"
PRINT_PEAK = """
peak = open('/proc/self/status').read().split('VmHWM:')[1].split()[0]
print(f'peak {int(peak) * 1024 / 1e6:.1f} MB')
"""
CUT_IN_A_WORKER = f"""
import os
{CUT_ONE}
if os.fork():
    os.wait()
else:
    {CUT_ALL}
    rows = map(str.split, open('/proc/self/smaps_rollup'))
    own = sum(int(row[1]) for row in rows if row[0].startswith('Private'))
    print(f'{{own * 1024 / 1e6:.1f}} MB not shared with the parent')
"""
JOBS = {
    "first cut": CUT_ONE + PRINT_PEAK,
    "a megabyte": CUT_ALL + PRINT_PEAK,
    "a megabyte in a forked worker": CUT_IN_A_WORKER,
}


def cases(data: Path) -> Iterator[Case]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        venv.create(folder, symlinks=True)
        text = "\n".join(unseen_sentences(data)).encode()[:1_000_000].decode(errors="ignore")
        (folder / "text.txt").write_text(text, encoding="utf-8")
        hmmc.Segmenter.bundled().compress(max_bytes=1_000_000).save(folder / "small.hmmc")
        for case, job in JOBS.items():
            entrants = {
                entrant: partial(run, folder, f"{opening}\n{job}")
                for entrant, opening in CUTTERS.items()
            }
            yield Case(case, entrants, 1, "processes", grade=str.strip)


def run(folder: Path, program: str) -> str:
    roots = [str(Path(find_spec(name).origin).resolve().parents[1]) for name in ("hmmc", "rjieba")]
    environment = {"PYTHONPATH": os.pathsep.join(roots)}
    command = [folder / "bin/python", "-c", program]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True)
