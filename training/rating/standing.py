"""The rating scale, where a node-limited `alphabeta` is 0, and what the ratings have settled.

A lopsided match says little, so a network that outgrows the baseline is placed by a stronger fixed
opponent. From then on the run's own snapshots carry the scale, as their games cost far less.
"""

from pydantic import BaseModel

PLAYOUTS = 16  # for the rated network and for snapshots: few, so that a match has many games
_BELIEVED_GAMES = 30  # at least, before a score is believed
_OUTGROWN_SCORE = 0.8  # against a snapshot
_PLACING_SCORE = 0.2  # against the stronger fixed opponent


class Opponent(BaseModel, frozen=True):
    elo: float = 0.0
    margin: float = 0.0  # half of the 95% interval of `elo`
    spec: str = ""  # a fixed player, or else ...
    step: int = 0  # ... the run's own snapshot
    playouts: int = PLAYOUTS  # more for a snapshot of a faster network

    def __str__(self) -> str:
        return self.spec or f"the network of step {self.step:,}"

    def gives_way_to(self, score: float) -> bool:
        """Whether a network with this score against it carries the scale from then on."""
        return self != BASELINE and score >= (_PLACING_SCORE if self.spec else _OUTGROWN_SCORE)


# Measured on freestyle, 15 x 15: see "The rating scale" in docs/benchmarks.md.
BASELINE = Opponent(elo=0, spec="alphabeta:nodes=2000")
STRONGER = Opponent(elo=512, margin=78, spec="classical:nodes=10000")


class Rating(BaseModel, frozen=True):
    step: int
    elo: float
    elo_low: float
    elo_high: float
    opponent: Opponent
    score: float  # against `opponent`
    games: int

    @property
    def is_believed(self) -> bool:
        return self.games >= _BELIEVED_GAMES

    def as_opponent(self) -> Opponent:
        return Opponent(elo=self.elo, margin=(self.elo_high - self.elo_low) / 2, step=self.step)


class Standing(BaseModel):
    """It is part of the checkpoint."""

    opponent: Opponent = BASELINE
    playing: Rating | None = None  # of the network in model.onnx, unless that is still `start`
    start: Opponent | None = None  # the network that `--init` gave

    @property
    def holder(self) -> Opponent | None:
        """The network in model.onnx, unless that is there for want of a rated one."""
        return self.playing.as_opponent() if self.playing else self.start

    def admit(self, rating: Rating, has_passed: bool) -> None:
        self.opponent = rating.opponent
        if has_passed:
            self.playing = rating
        if rating.is_believed and rating.opponent.gives_way_to(rating.score):
            self.opponent = rating.as_opponent()

    def steps_to_keep(self) -> set[int]:
        return {each.step for each in (self.opponent, self.playing, self.start) if each}
