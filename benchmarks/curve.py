"""Draw docs/curve.svg from the table under "Strength for the compute" in docs/benchmarks.md."""

import re
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

DOCS = Path(__file__).resolve().parent.parent / "docs"
# | network | core-hours | Elo (low to high) |, where the first row has only its hours
ROW = re.compile(r"^\|[^|]+\| ([\d.]+) \| (?:(\S+) \((\S+) to (\S+)\) )?\|$", re.MULTILINE)


def main() -> None:
    page = (DOCS / "benchmarks.md").read_text(encoding="utf-8").replace("\N{MINUS SIGN}", "-")
    section = page.split("## Strength for the compute")[1].split("\n## ")[0]
    rows = [[float(number or 0) for number in row] for row in ROW.findall(section)]
    hours, gains, low, high = np.transpose(rows)
    margins = np.sqrt(np.cumsum(((high - low) / 2) ** 2))  # the matches are independent

    figure = Figure(figsize=(6.4, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.errorbar(hours, np.cumsum(gains), margins, marker="o")
    axes.set(xscale="log", xlabel="Core-hours of training", ylabel="Elo over the first point")
    axes.set_xticks(hours, [f"{each:g}" for each in hours])
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "curve"}):
        figure.savefig(DOCS / "curve.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
