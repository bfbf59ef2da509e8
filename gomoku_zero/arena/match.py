"""The games of a match or a round robin: each opening is played twice, with the colours swapped."""

import random
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from dataclasses import dataclass
from itertools import combinations, count, cycle

from gomoku_zero.arena.referee import Referee
from gomoku_zero.arena.seat import Seat
from gomoku_zero.arena.standings import PlayedGame, Standings
from gomoku_zero.game.game import Game
from gomoku_zero.game.records import GameRecord
from gomoku_zero.game.rules import Colour
from gomoku_zero.players.clock import Clock
from gomoku_zero.players.outside import OutsidePlayer
from gomoku_zero.players.player import Player
from gomoku_zero.players.spec import make_player
from gomoku_zero.processes import map_unordered

Entrant = str | Player  # a spec, from which each game gets a new player, or one for all games


@dataclass(frozen=True)
class Conditions:
    clock: Clock | None = None
    swap2: bool = False
    draw_after: int | None = None  # stones; None: only a full board is a draw


@dataclass(frozen=True)
class Fixture:
    """A game to be played. Pairs are (Black, White), or in Swap2 (who opens, who answers)."""

    number: int
    players: tuple[int, int]  # places in the list of entrants
    entrants: tuple[Entrant, Entrant]
    opening: Game
    conditions: Conditions
    seed: str


def play_game(black: Player, white: Player, opening: Game) -> GameRecord:
    """Play on from a copy of `opening`. The record's times are zero for the opening's moves."""
    return Referee(Seat(black), Seat(white), opening).play()


def check_player(entrant: Entrant, game: Game, swap2: bool = False) -> str:
    """Refuse a player that cannot play `game`, compile what it needs, and describe it."""
    with _entered(entrant) as player:
        player.prepare(game)
        if swap2 and isinstance(player, OutsidePlayer):
            player.check_swap2(game)
        return player.describe(game)


def fixtures(
    entrants: Sequence[Entrant],
    openings: Iterable[Game],
    games: int,
    seed: int,
    conditions: Conditions,
) -> Iterator[Fixture]:
    """`games` for each pair, opening by opening, so that a round robin stopped early is even."""
    numbers = count()
    for first, opening in zip(range(0, games, 2), cycle(openings)):
        for a, b in combinations(range(len(entrants)), 2):
            for black, white in [(a, b), (b, a)][: games - first]:
                pair, dice = (entrants[black], entrants[white]), f"{seed} {first} {black} {white}"
                yield Fixture(next(numbers), (black, white), pair, opening, conditions, dice)


def play_fixtures(planned: Iterable[Fixture], workers: int) -> Generator[PlayedGame, None, None]:
    """The games as they finish; with no workers, in this process. Call `check_player` first."""
    if workers:
        return map_unordered(_play_fixture, planned, workers)
    return (_play_fixture(fixture) for fixture in planned)


def run_match(
    spec_a: str,
    spec_b: str,
    openings: Sequence[Game],
    games: int,
    workers: int,
    seed: int = 0,
    on_game: Callable[[PlayedGame], None] | None = None,
) -> Standings:
    """A plain match from given openings. `.tally(0, 1)` of the answer is A's result."""
    standings = Standings([spec_a, spec_b])
    for spec in standings.specs:
        check_player(spec, openings[0])
    planned = fixtures(standings.specs, openings, games, seed, Conditions())
    with closing(play_fixtures(planned, workers)) as results:
        for played in results:
            standings.add(played)
            if on_game:
                on_game(played)
    return standings


def _entered(entrant: Entrant, seed: int | None = None) -> AbstractContextManager[Player]:
    """A player that the caller made is the caller's to close."""
    return make_player(entrant, seed=seed) if isinstance(entrant, str) else nullcontext(entrant)


def _play_fixture(fixture: Fixture) -> PlayedGame:
    """A game between specs depends on its seed, and not on which worker plays it."""
    dice, conditions = random.Random(fixture.seed), fixture.conditions
    with ExitStack() as stack:
        first, second = (
            Seat(stack.enter_context(_entered(entrant, dice.getrandbits(31))), conditions.clock)
            for entrant in fixture.entrants
        )
        referee = Referee(first, second, fixture.opening)
        record = referee.play(dice if conditions.swap2 else None, conditions.draw_after)
    a, b = fixture.players
    players = (a, b) if referee.seats[Colour.BLACK] is first else (b, a)
    return PlayedGame(players, record, referee.opening_moves, fixture.number)
