"""How many puzzles `solve` proves in time.

    python benchmarks/puzzles.py FILE.jsonl

Each line has `black`, `white`, `to_move`, `rule`, `wins_by` (`fours` or `threats`) and `confirmed`.
"""

import json
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

from gomoku_zero import Game, solve

SECONDS = {"fours": 1.0, "threats": 5.0}


def main(path: Path) -> None:
    puzzles = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    for kind, seconds in SECONDS.items():
        statuses, times = Counter[str](), []
        for each in puzzles:
            if each["confirmed"] and each["wins_by"] == kind:
                game = Game.from_stones(each["black"], each["white"], each["to_move"], each["rule"])
                started = time.perf_counter()
                statuses[solve(game, seconds).status] += 1
                times.append(time.perf_counter() - started)
        print(f"By {kind}: {dict(statuses)}; median {1000 * statistics.median(times):.0f} ms")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
