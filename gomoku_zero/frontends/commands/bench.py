"""`gomoku-zero bench`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from gomoku_zero.frontends.command import JsonOption, start_engine


def bench(
    model: Annotated[
        Path | None,
        typer.Option(help="A model, or a run to see its self-play too. Default: the shipped one."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Measure the speed of alpha-beta, the network and the tree search on one core.

    It takes about half a minute, and wants a quiet machine.

    \b
    Examples:
      gomoku-zero bench
      gomoku-zero bench --model runs/quick-freestyle-15 --json
    """
    start_engine()
    from gomoku_zero.arena.bench_network import network_figures
    from gomoku_zero.arena.bench_search import alphabeta_figures
    from gomoku_zero.evaluation.model import SHIPPED_MODEL, load_model

    loaded = load_model(model or SHIPPED_MODEL)
    print(f"Timing {loaded.describe()}.", file=sys.stderr)
    network = network_figures(loaded)
    print("Timing alpha-beta.", file=sys.stderr)
    alphabeta = alphabeta_figures()
    if as_json:
        print(json.dumps({"network": network, "alphabeta": alphabeta}, indent=2))
    else:
        print(*_network_lines(network), "", *_alphabeta_lines(alphabeta), sep="\n")


def _network_lines(figures: dict[str, float]) -> list[str]:
    lines = ["Network, in positions a second"]
    for precision in ("float32", "int8"):
        if rate := figures.get(f"bare_{precision}"):
            lines.append(f"  {'bare ONNX Runtime, ' + precision:<28}{rate:>8,.0f}")
    if rate := figures.get("compiled"):
        lines.append(f"  {'in compiled code':<28}{rate:>8,.0f}")
    for use, label in (("play", "in the playing search"), ("selfplay", "in this run's self-play")):
        if rate := figures.get(f"{use}_rate"):
            inference = figures[f"{use}_inference_share"]
            lines.append(
                f"  {label:<28}{rate:>8,.0f}   {figures[f'{use}_share_of_bare']:.2f} x bare; "
                f"{inference:.0%} inference, {1 - inference:.0%} search"
            )
    return lines


def _alphabeta_lines(figures: dict[str, Any]) -> list[str]:
    pruned, plain = figures["nodes_with_pruning"], figures["nodes_without_pruning"]
    scores = "the same scores" if figures["same_scores"] else "DIFFERENT scores"
    return [
        f"Alpha-beta, on {figures['positions']} middle games",
        *(f"  {f'depth {d}, median ms':<28}{ms:>8,.1f}" for d, ms in figures["depth_ms"].items()),
        f"  {figures['nodes_per_second']:,.0f} nodes a second",
        f"  At depth {figures['pruning_depth']}, pruning finds {scores} from {pruned:,} nodes "
        f"in place of {plain:,} ({pruned / plain:.1%})",
    ]
