"""Times the entrants of a case in turn, so that a change in the machine's speed hits them all."""

import gc
import subprocess
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

HEADER = "| Case | Entrant | Time | Rate | hmmc's speed-up | Answer |\n|---|---|--:|--:|--:|---|"
MIN_ROUND_SECONDS = 0.02
LONG_SECONDS = 20  # a call this long needs no warm-up, and averages out the noise by itself


@dataclass(frozen=True)
class Case:
    """One job. `entrants` maps a name to a call that does the whole job; hmmc's comes first.

    Where there is one right answer, `agree(ours, theirs)` checks a peer's against hmmc's, or gives
    None for a peer that it cannot check.
    Where answers may differ, `grade(answer)` describes each, as in "F1 95.1".
    """

    name: str
    entrants: Mapping[str, Callable[[], Any]]
    amount: float
    unit: str
    agree: Callable[[Any, Any], bool | None] | None = None
    grade: Callable[[Any], str] | None = None


@dataclass(frozen=True)
class Result:
    entrant: str
    seconds: float
    agrees: bool
    remark: str


def measure(case: Case, n_rounds: int) -> list[Result]:
    """Each entrant's median time, after a first call that warms it up and gives its answer."""
    results = list(_first_calls(case))
    times: dict[str, list[float]] = {result.entrant: [] for result in results}
    gc.freeze()  # so that each collection skips the peers' many modules
    for _ in range(n_rounds):
        for result in results:
            is_long = result.seconds > LONG_SECONDS
            seconds = result.seconds if is_long else _time(case.entrants[result.entrant])
            times[result.entrant].append(seconds)
    gc.unfreeze()
    return [replace(result, seconds=median(times[result.entrant])) for result in results]


def table_rows(case: Case, results: list[Result]) -> Iterator[str]:
    ours = results[0]
    for result in results:
        cells = (
            case.name if result is ours else "",
            result.entrant,
            _with_prefix(result.seconds, "s"),
            _with_prefix(case.amount / result.seconds, f" {case.unit}/s"),
            "" if result is ours else f"{result.seconds / ours.seconds:.2f}×",
            result.remark,
        )
        yield f"| {' | '.join(cells)} |"


def run_command(command: list[Any], output: Path) -> Path:
    with output.open("wb") as stream:
        subprocess.run(command, stdout=stream, check=True)
    return output


def _first_calls(case: Case) -> Iterator[Result]:
    ours = None
    for position, (name, call) in enumerate(case.entrants.items()):
        start = perf_counter()
        answer = call()
        seconds = perf_counter() - start
        remarks = [case.grade(answer)] if case.grade else []
        agrees = True
        if position == 0:
            ours = answer
        elif case.agree and (verdict := case.agree(ours, answer)) is not None:
            agrees = bool(verdict)
            remarks.append("same" if agrees else "DIFFERENT")
        yield Result(name, seconds, agrees, ", ".join(remarks))


def _time(call: Callable[[], Any]) -> float:
    """Seconds a call. A call too short for the clock is repeated."""
    gc.collect()
    n_calls = 0
    start = perf_counter()
    while (elapsed := perf_counter() - start) < MIN_ROUND_SECONDS or not n_calls:
        call()
        n_calls += 1
    return elapsed / n_calls


def _with_prefix(value: float, unit: str) -> str:
    prefixes = ((1e9, "G"), (1e6, "M"), (1e3, "k"), (1, ""), (1e-3, "m"), (1e-6, "µ"))
    scale, prefix = next((pair for pair in prefixes if value >= pair[0] * 0.9995), (1e-9, "n"))
    return f"{value / scale:.3g} {(prefix + unit).lstrip()}"
