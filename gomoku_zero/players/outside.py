"""`pbrain:`, an outside engine that speaks the Gomocup protocol. We are its manager."""

import re
from collections.abc import Callable
from time import monotonic, sleep
from typing import NoReturn

from gomoku_zero.errors import GomokuError, SettingError
from gomoku_zero.game.game import Game
from gomoku_zero.game.notation import Point
from gomoku_zero.game.rules import Colour, Rule
from gomoku_zero.players.options import Options
from gomoku_zero.players.player import Analysis, Player, Request
from gomoku_zero.players.program import Program
from gomoku_zero.search.stop import Stop

RULE_CODES = {Rule.FREESTYLE: 0, Rule.STANDARD: 1, Rule.RENJU: 4}
OWN, OPPONENT = 1, 2  # whose stone a line of BOARD gives
START_SECONDS = 20.0  # to answer START
GRACE_SECONDS = 2.0  # past its time for a move, before an engine counts as hung

_NO_CLOCK = 2**31 - 1
_MOVE = re.compile(r"(-?[0-9]{1,9})\s*,\s*(-?[0-9]{1,9})")


class ForfeitError(GomokuError):
    """An outside engine hung, crashed, refused or played illegally. It restarts when next asked."""


class OutsidePlayer(Player):
    """The protocol cannot interrupt a search, so this player ignores `stop`."""

    def __init__(self, command: str, ms: float | None, nodes: int | None) -> None:
        self.ms, self._command, self._nodes = ms, command, nodes
        self._turn_ms = 0
        self._program: Program | None = None
        self._answers_about = False
        self._known = Game()  # the game as the engine has it

    def prepare(self, game: Game) -> None:
        if self._program and (game.size, game.rule) == (self._known.size, self._known.rule):
            return
        self.close()
        self._program = Program(self._command)
        self._known = Game(game.size, game.rule)
        self._program.send(f"START {game.size}")
        self._expect(re.compile("OK", re.IGNORECASE), "OK to START", START_SECONDS)
        self._program.send(
            f"INFO rule {RULE_CODES[game.rule]}",
            "INFO timeout_match 0",
            "INFO thread_num 1",
            *([f"INFO max_node {self._nodes}"] if self._nodes else []),
        )
        self._answers_about = _ping(self._program, 1.0)

    def describe(self, game: Game) -> str:
        return f"the outside engine {self._command}"

    def analyse(
        self,
        game: Game,
        *,
        ms: float | None = None,
        top: int = 1,
        stop: Stop | None = None,
        on_progress: Callable[[Analysis], None] | None = None,
    ) -> Analysis:
        # The engine keeps its own safety margin, so it is told the whole time, not ours less one.
        turn_ms = self.ms if ms is None else ms
        if turn_ms is None:  # so much that only the node limit ends a search
            turn_ms = min(10_000 + (self._nodes or 0) / 10, _NO_CLOCK)
        self._turn_ms = round(turn_ms)
        return super().analyse(game, ms=ms)

    def choose(self, request: Request) -> Analysis:
        game = request.game
        self.prepare(game)
        assert self._program
        self._wait_until_listening(self._program)
        clock = f"INFO timeout_turn {self._turn_ms}", f"INFO time_left {_NO_CLOCK}"
        self._program.send(*clock, *_move_request(game, self._known))
        answer = self._expect(_MOVE, "a move", self._turn_ms / 1000 + GRACE_SECONDS)
        move = int(answer[1]), int(answer[2])
        if move not in game.empty_points():
            self._forfeit(f"played {answer[0]}, which is taken or off the board")
        game.play(move)
        self._known = game
        return Analysis(move)

    def close(self) -> None:
        if self._program:
            self._program.send("END")
            self._program.close(patience=1.0)
            self._program = None

    def _wait_until_listening(self, program: Program) -> None:
        """Some engines drop what arrives just after their move, for longer on a busy machine."""
        if not self._answers_about:
            sleep(0.01)
            return
        for seconds in (0.002, 0.01, 0.05, 0.25, 1.0):
            if _ping(program, seconds):
                return

    def _expect(self, answer: re.Pattern[str], what: str, seconds: float) -> re.Match[str]:
        assert self._program
        deadline = monotonic() + seconds
        while (line := self._program.receive(deadline)) is not None:
            if found := answer.fullmatch(line):
                return found
            if line.upper().startswith("ERROR"):
                self._forfeit(f"answered {line!r:.200}")
        if self._program.ended:
            self._forfeit(f"exited before it sent {what}")
        self._forfeit(f"did not send {what} within {seconds:g} s")

    def _forfeit(self, fault: str) -> NoReturn:
        if self._program:
            self._program.close(patience=0.0)
            self._program = None
        raise ForfeitError(f"{self._command} {fault}")


def _ping(program: Program, seconds: float) -> bool:
    """Whether the engine answers ABOUT in time."""
    program.send("ABOUT")
    deadline = monotonic() + seconds
    while (line := program.receive(deadline)) is not None:
        if line and not line.upper().startswith(("MESSAGE", "DEBUG")):
            return not line.upper().startswith(("ERROR", "UNKNOWN"))
    return False


def _move_request(game: Game, known: Game) -> list[str]:
    """BEGIN or TURN where the engine has the game so far, and else the whole BOARD."""
    if not game.setup and not known.setup and game.moves[:-1] == known.moves:
        if not game.moves:
            return ["BEGIN"]
        return ["TURN {},{}".format(*game.moves[-1])]
    # Black's come first among set-up stones, because engines take the first stone for Black's.
    stones: list[Point] = sorted(game.setup, key=lambda at: game.setup[at] is Colour.WHITE)
    lines = [
        f"{x},{y},{OWN if game.stone_at((x, y)) is game.to_move else OPPONENT}"
        for x, y in stones + game.moves
    ]
    return ["BOARD", *lines, "DONE"]


def pbrain_player(options: Options) -> Player:
    command, nodes = options.text("cmd"), options.integer("nodes", 1, 10**12)
    if command is None:
        raise SettingError("pbrain needs the engine's program, as in pbrain:cmd=./pbrain-engine")
    return OutsidePlayer(command, options.ms(nodes), nodes)
