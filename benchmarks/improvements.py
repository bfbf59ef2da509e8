"""What each of the tutorial's steps from `alphazero` to `quick` gains, at equal training time.

    python benchmarks/improvements.py train runs/steps    each run on a core of its own
    python benchmarks/improvements.py play runs/steps     each against the one before, and the chart

Cores are pinned by `taskset`, so training needs Linux.
"""

import ast
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, pairwise
from pathlib import Path
from queue import SimpleQueue

import tomli_w
import typer
from matplotlib.figure import Figure

from gomoku_zero.arena.elo import Tally
from gomoku_zero.settings import SettingsDict
from training.config import merged

ROOT = Path(__file__).resolve().parents[1]
SIZE = 9
_BASE = {
    "selfplay": {"playouts": 64},  # fewer than the preset has for this board, as the runs are short
    "rating": {"games": 2, "time_share": 0.001},  # hardly any, as the newest network is exported
}

app = typer.Typer()


def rungs() -> dict[str, SettingsDict]:
    """By the name of its last step, all that a rung changes in the preset."""
    page = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    source = re.findall(r"^STEPS = (\{.*?^\})", page, re.DOTALL | re.MULTILINE)[0]
    steps = {"alphazero": {}} | ast.literal_eval(source)
    return dict(zip(steps, accumulate(steps.values(), merged), strict=True))


@app.command()
def train(folder: Path, minutes: float = 1.5, seed: int = 0) -> None:
    free_cores: SimpleQueue[int] = SimpleQueue()
    for core in os.sched_getaffinity(0):
        free_cores.put(core)

    def train_one(rung: int, settings: SettingsDict) -> None:
        config, core = folder / f"{rung}.toml", free_cores.get()
        limits = {"preset": "alphazero", "size": SIZE, "minutes": minutes, "seed": seed}
        config.write_text(tomli_w.dumps(merged(_BASE, settings, limits)), "utf-8")
        command = [sys.executable, ROOT / "train.py", "--config", config, "--device", "cpu"]
        try:
            pinned = ["taskset", "-c", str(core), *command, "--run-dir", folder / str(rung)]
            subprocess.run(pinned, check=True)
        finally:
            free_cores.put(core)

    folder.mkdir(parents=True)
    with ThreadPoolExecutor(free_cores.qsize()) as pool:
        list(pool.map(train_one, range(len(rungs())), rungs().values()))


def draw(gains: dict[str, Tally], path: Path) -> None:
    figure, total = Figure(figsize=(8, 3.4), layout="constrained"), 0.0
    axes = figure.subplots()
    for name, gain in gains.items():
        error = [[gain.elo - gain.elo_low], [gain.elo_high - gain.elo]]
        axes.barh(name, gain.elo, left=total, xerr=error, color="C0" if gain.elo > 0 else "C3")
        label = f" {gain.elo:+.0f} ({gain.score:.0%})"
        axes.text(total + max(0, gain.elo_high), name, label, va="center")
        total += gain.elo
    axes.invert_yaxis()
    axes.set(xlabel="Elo over alphazero, step by step (and the score against the step before)")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


@app.command()
def play(folder: Path, games: int = 200, playouts: int = 100) -> None:
    from gomoku_zero import match
    from training.commands.export import export_checkpoint

    names, players, gains = list(rungs()), [], {}
    for rung in range(len(names)):
        export_checkpoint(folder / str(rung), folder / f"{rung}.onnx", False, None, False)
        players.append(f"net:model={folder / f'{rung}.onnx'},playouts={playouts}")
    for name, (before, after) in zip(names[1:], pairwise(players), strict=True):
        result = match(after, before, size=SIZE, games=games)
        gains[f"+ {name}"] = Tally(result.wins, result.losses, result.draws)
        print(f"{name}: {result}", flush=True)
    draw(gains, folder / "steps.svg")


if __name__ == "__main__":
    app()
