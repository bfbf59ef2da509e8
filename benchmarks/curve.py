"""Draw docs/curve.svg from the table under "Strength for the compute" in docs/benchmarks.md."""

import re
from collections import defaultdict
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

DOCS = Path(__file__).resolve().parent.parent / "docs"
# | network | core-hours | games | score | Elo (low to high) |
ROW = re.compile(r"^\| ([^:,|]+)[^|]*\| ([\d.]+) \|.*\| (\S+) \((\S+) to (\S+)\) \|$", re.MULTILINE)


def main() -> None:
    page = (DOCS / "benchmarks.md").read_text(encoding="utf-8").replace("\N{MINUS SIGN}", "-")
    section = page.split("## Strength for the compute")[1].split("\n## ")[0]
    points = defaultdict(list)
    for kind, *numbers in ROW.findall(section):
        points[kind].append([float(number) for number in numbers])

    figure = Figure(figsize=(6.4, 3.2), layout="constrained")
    axes = figure.subplots()
    for kind, rows in points.items():
        hours, elo, low, high = zip(*rows, strict=True)
        (line,) = axes.plot(hours, elo, marker="o", label=kind)
        axes.vlines(hours, low, high, color=line.get_color())
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.set(xscale="log", xlabel="Core-hours of training", ylabel="Elo over Rapfi at 10,000 nodes")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.legend()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "curve"}):
        figure.savefig(DOCS / "curve.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
