"""The result of a match or a round robin, as text and as JSON."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from gomoku_zero.arena.elo import Rating, Tally
from gomoku_zero.arena.standings import Standings
from gomoku_zero.game.rules import Colour

_CELLS = ("Wins", "Losses", "Draws", "Score")
_CONDUCT = ("Mean move", "Longest", "Forfeits")


def as_json(standings: Standings) -> dict[str, Any]:
    """The top-level results are the first player's, against all the others."""
    ratings = _ratings(standings)
    return {
        **_pair_json(standings, 0, None),
        "forfeits": sum(conduct.forfeits for conduct in standings.conduct),
        "players": [
            {
                "spec": standings.specs[player],
                **_counts(standings.tally(player)),
                **asdict(ratings[player]),
                "mean_ms": conduct.mean_ms,
                "longest_ms": conduct.longest_ms,
                "forfeits": conduct.forfeits,
            }
            for player, conduct in enumerate(standings.conduct)
        ],
        "pairs": [
            {"a": standings.specs[a], "b": standings.specs[b], **_pair_json(standings, a, b)}
            for a, b in standings.pairs()
        ],
    }


def as_text(standings: Standings) -> str:
    return _match_text(standings) if len(standings.specs) == 2 else _ladder_text(standings)


def _ratings(standings: Standings) -> list[Rating]:
    if len(standings.specs) > 2:
        return standings.ratings()
    return [Rating(0.0, 0.0, 0.0), _rating(standings.tally(1))]


def _rating(tally: Tally) -> Rating:
    return Rating(tally.elo, tally.elo_low, tally.elo_high)


def _counts(tally: Tally) -> dict[str, float]:
    return {"games": tally.games, **asdict(tally), "score": tally.score}


def _pair_json(standings: Standings, a: int, b: int | None) -> dict[str, Any]:
    tally = standings.tally(a, b)
    by_colour = {f"as_{colour}": _counts(standings.tally(a, b, colour)) for colour in Colour}
    return {**_counts(tally), **asdict(_rating(tally)), **by_colour}


def _match_text(standings: Standings) -> str:
    total = standings.tally(0)
    tallies = {f"A as {colour.title()}": standings.tally(0, 1, colour) for colour in Colour}
    results = [[name, *_cells(tally)] for name, tally in {**tallies, "A in all": total}.items()]
    players = [[f"{'AB'[n]}: {standings.specs[n]}", *_conduct(standings, n)] for n in (0, 1)]
    return "\n\n".join(
        [
            _table(["", *_CONDUCT], players),
            _table(["", *_CELLS], results),
            f"Elo of A over B: {round(total.elo):+} (95% interval {_interval(_rating(total))})",
        ]
    )


def _ladder_text(standings: Standings) -> str:
    ratings, specs = standings.ratings(), standings.specs
    pairs = [[f"{specs[a]} - {specs[b]}", *_cells(t)] for (a, b), t in standings.pairs().items()]
    ladder = [
        [
            specs[n],
            f"{round(ratings[n].elo):+}",
            _interval(ratings[n]) if n else "",
            *_cells(standings.tally(n)),
            *_conduct(standings, n),
        ]
        for n in sorted(range(len(specs)), key=lambda n: -ratings[n].elo)
    ]
    headings = ["", "Elo", "95% interval", *_CELLS, *_CONDUCT]
    return f"{_table(['', *_CELLS], pairs)}\n\n{_table(headings, ladder)}"


def _cells(tally: Tally) -> list[str]:
    score = f"{tally.score:.1%}" if tally.games else "-"
    return [str(tally.wins), str(tally.losses), str(tally.draws), score]


def _conduct(standings: Standings, player: int) -> list[str]:
    conduct = standings.conduct[player]
    return [f"{conduct.mean_ms:.0f} ms", f"{conduct.longest_ms} ms", str(conduct.forfeits)]


def _interval(rating: Rating) -> str:
    return f"{round(rating.elo_low):+} to {round(rating.elo_high):+}"


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Plain columns that are never cut to fit a terminal: names on the left, figures right."""
    lines = [headings, *rows]
    first, *rest = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, figures, rest)]) for name, *figures in lines
    )
