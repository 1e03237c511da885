"""Times hmmc and its peers in one run, checks their answers and prints a Markdown table."""

import argparse
import pkgutil
import sys
from importlib import import_module
from pathlib import Path

from bench import suites
from bench.harness import HEADER, measure, table_rows

SUITES = [module.name for module in pkgutil.iter_modules(suites.__path__)]
DEFAULT_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m bench", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of: {', '.join(SUITES)}")
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA, help="the folder of corpora")
    parser.add_argument("-k", default="", metavar="TEXT", help="only cases with TEXT in their name")
    parser.add_argument("--rounds", type=int, default=3, help="timings of each entrant (3)")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"no suite is named {unknown.pop()}; choose from {', '.join(SUITES)}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    all_agree = True
    for suite in arguments.suites or SUITES:
        print(f"\n## {suite}\n\n{HEADER}", flush=True)
        for case in import_module(f"bench.suites.{suite}").cases(arguments.data):
            if arguments.k in case.name:
                results = measure(case, arguments.rounds)
                print(*table_rows(case, results), sep="\n", flush=True)
                all_agree &= all(result.agrees for result in results)
    if not all_agree:
        sys.exit("A peer's answer differs from hmmc's.")


if __name__ == "__main__":
    main()
