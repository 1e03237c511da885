"""The memory that one call on 10 M steps at 8 states needs beyond its input. Needs Linux.

Each call runs in a new process, whose start and data are part of the time.
"""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.harness import Case

N_STEPS = 10_000_000
PROGRAM = """
from pathlib import Path
from bench.models import Problem, job
from {library} import hmm

def megabytes(field):
    return int(Path("/proc/self/status").read_text().split(field)[1].split()[0]) * 1024 / 1e6

problem = Problem("categorical", 8, {n_steps}, False)
call = job(hmm, problem, "{operation}", None, implementation="scaling")
Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
before = megabytes("VmRSS:")
call()
print(f"{{megabytes('VmHWM:') - before:.1f}} MB")
"""


def cases(data: Path) -> Iterator[Case]:
    for operation in ["score", "decode", "EM"]:
        entrants = {library: partial(run, library, operation) for library in ["hmmc", "hmmlearn"]}
        yield Case(f"memory, {operation}", entrants, N_STEPS, "steps", grade=str.strip)


def run(library: str, operation: str) -> str:
    program = PROGRAM.format(library=library, n_steps=N_STEPS, operation=operation)
    return subprocess.check_output([sys.executable, "-c", program], text=True)
