"""One game between two seats, from an opening or by Swap2, with a note on each move."""

import random

from gomoku_zero.arena.openings import random_cluster
from gomoku_zero.arena.seat import OutOfTimeError, Seat
from gomoku_zero.game.game import Game
from gomoku_zero.game.notation import Point
from gomoku_zero.game.records import FORFEIT, TIME, GameRecord
from gomoku_zero.game.rules import Colour, Result
from gomoku_zero.players.outside import ForfeitError
from gomoku_zero.players.player import Analysis

_PROPOSALS = 12  # random Swap2 openings that a player values, to offer the most even
_STONES_ALLOWED = {0: (3,), 3: (0, 1, 2), 5: (0, 1)}  # in a Swap2 turn, by those on the board
_TIME_LEFT = {Colour.BLACK: "BL", Colour.WHITE: "WL"}  # SGF's properties, in seconds


class Referee:
    def __init__(self, black: Seat, white: Seat, opening: Game) -> None:
        self.seats = {Colour.BLACK: black, Colour.WHITE: white}  # Swap2 may exchange them
        self.opening_moves = len(opening.moves)
        self._game = opening.copy()
        self._record = GameRecord(self._game, times_ms=[0] * self.opening_moves)
        self._asked = Colour.BLACK  # who loses if something goes wrong now

    def play(self, swap2: random.Random | None = None, draw_after: int | None = None) -> GameRecord:
        """With dice for `swap2`, the game must be empty, and the seat given as Black opens."""
        game, record = self._game, self._record
        try:
            for colour in Colour:
                self._ask(colour).prepare(game)
            if swap2:
                self._open_by_swap2(swap2)
            while game.result is None and (draw_after is None or len(game.moves) < draw_after):
                seat = self._ask(game.to_move)
                with seat.turn(game):
                    analysis = seat.analyse(game)
                self._move(seat, analysis.move, _valuation(analysis))
            record.result = game.result or Result.DRAW
            if game.result is None:
                record.comment = f"Called a draw after {len(game.moves)} stones"
        except ForfeitError as error:
            record.result, record.comment = Result(self._asked.opponent), str(error)
            record.reason = TIME if isinstance(error, OutOfTimeError) else FORFEIT
        record.black, record.white = (self.seats[colour].name for colour in Colour)
        return record

    def _ask(self, colour: Colour) -> Seat:
        self._asked = colour
        return self.seats[colour]

    def _move(self, seat: Seat, move: Point, note: str) -> None:
        colour, record = self._game.to_move, self._record
        seat.place(self._game, move)
        record.times_ms.append(seat.last_ms)
        self._note(seat, note)
        if seat.clock:
            left = f"{seat.clock.left_ms / 1000:.3f}"
            record.properties[len(record.times_ms)] = {_TIME_LEFT[colour]: [left]}

    def _note(self, seat: Seat, text: str) -> None:
        """Add to the comment on the last stone."""
        comments, number = self._record.comments, len(self._record.times_ms)
        line = ", ".join(filter(None, [text, f"{seat.last_ms} ms"]))
        comments[number] = f"{comments[number]}\n{line}" if number in comments else line

    def _open_by_swap2(self, dice: random.Random) -> None:
        """Turns alternate until a player takes Black by placing nothing, or White by a move."""
        game, seat = self._game, self._ask(Colour.BLACK)
        while True:
            with seat.turn(game):
                stones, valuation = _swap2_answer(seat, game, dice)
            if len(stones) < 2:
                break
            for stone in stones:
                seat.place(game, stone)
                self._record.times_ms.append(0)
                self.opening_moves += 1
            self._note(seat, f"{seat.name} places {len(stones)} stones")
            seat = self._ask(self._asked.opponent)
        taken = Colour.WHITE if stones else Colour.BLACK
        self.seats = {taken: seat, taken.opponent: self.seats[self._asked.opponent]}
        self._asked, choice = taken, f"{seat.name} takes {taken.title()}"
        if stones:
            self._move(seat, stones[0], ", ".join(filter(None, [choice, valuation])))
        else:
            self._note(seat, choice)


def _swap2_answer(seat: Seat, game: Game, dice: random.Random) -> tuple[list[Point], str]:
    """The stones that a player adds, and its valuation. One with no answer goes by its values."""
    if (stones := seat.swap2(game)) is not None:
        if len(stones) not in _STONES_ALLOWED[before := len(game.moves)]:
            raise ForfeitError(f"{seat.name} added {len(stones)} stones to {before} in Swap2")
        return stones, ""
    if game.moves:
        analysis = seat.analyse(game)
        return [] if analysis.value < 0 else [analysis.move], _valuation(analysis)
    openings = [random_cluster(game, 3, dice) for _ in range(_PROPOSALS)]
    return min(openings, key=lambda each: abs(seat.analyse(each, 1 / _PROPOSALS).value)).moves, ""


def _valuation(analysis: Analysis) -> str:
    if analysis.reported is not None:
        return analysis.reported
    depth = f", depth {analysis.depth}" if analysis.depth else ""
    return f"value {float(analysis.value):+z.2f}{depth}"
