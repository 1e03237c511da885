"""Checks random awkward HMMs against a plain log-space reference. Needs the `test` extra.

python tools/check_random_models.py [--count 10000] [--first 0]
"""

import argparse
import sys
import traceback
import warnings
from collections import Counter
from pathlib import Path

from tqdm import trange

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from awkward_models import check


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    options = parser.parse_args()
    warnings.simplefilter("error")
    outcomes: Counter[str] = Counter()
    for seed in trange(options.first, options.first + options.count, disable=None):
        try:
            outcomes[check(seed)] += 1
        except Exception:
            outcomes["failed"] += 1
            print(f"seed {seed}: {traceback.format_exc()}")
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()))
    return 1 if outcomes["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
