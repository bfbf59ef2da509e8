"""`minimax`, `alphabeta` and `classical`: three settings of the one alpha-beta search."""

from gomoku_zero.game.game import Game
from gomoku_zero.players.options import Options
from gomoku_zero.players.player import Analysis, Candidate, Player, Request
from gomoku_zero.search.alphabeta.scores import build_tables
from gomoku_zero.search.alphabeta.searcher import Outcome, Searcher, Settings
from gomoku_zero.search.alphabeta.state import MAX_DEPTH
from gomoku_zero.search.alphabeta.weights import MAX_WIDTH, REFERENCE, Weights, load_weights
from gomoku_zero.search.stop import Stop

_MAX_NODES = 10**15


class AlphaBetaPlayer(Player):
    def __init__(self, settings: Settings, ms: float | None) -> None:
        self.ms = ms
        self._searcher = Searcher(settings)
        self.prepare(Game())

    def prepare(self, game: Game) -> None:
        build_tables(self._searcher.settings.weights, game.rule)
        if game.result is None:  # Numba's first call with each type is slow
            next(self._searcher.deepen(game, Stop()))

    def choose(self, request: Request) -> Analysis:
        for outcome in self._searcher.deepen(request.game, request.stop, request.top):
            if request.on_progress:
                request.on_progress(_analysis(outcome))
        return _analysis(outcome)


def _analysis(outcome: Outcome) -> Analysis:
    best = outcome.lines[0]
    return Analysis(
        move=best.line[0],
        value=best.value,
        score=best.score,
        top=[Candidate(each.line[0], each.value, each.line) for each in outcome.lines],
        line=best.line,
        nodes=outcome.nodes,
        depth=outcome.depth,
        proven=outcome.proven,
    )


def _player(
    options: Options,
    weights: Weights,
    *,
    width: int | None = None,
    prune: bool = True,
    selective: bool = False,
) -> AlphaBetaPlayer:
    """The arguments are defaults; `width` and `weights` give way to the options."""
    if path := options.path("weights"):
        weights = load_weights(path)
    settings = Settings(
        weights,
        width=options.integer("width", 1, MAX_WIDTH) or width or weights.width,
        depth=options.integer("depth", 1, MAX_DEPTH),
        nodes=options.integer("nodes", 1, _MAX_NODES),
        prune=prune,
        selective=selective,
    )
    return AlphaBetaPlayer(settings, options.ms(settings.depth, settings.nodes))


def minimax_player(options: Options) -> Player:
    return _player(options, REFERENCE, width=MAX_WIDTH, prune=False)


def alphabeta_player(options: Options) -> Player:
    return _player(options, REFERENCE, prune=options.switch("prune", True))


def classical_player(options: Options) -> Player:
    return _player(options, REFERENCE, selective=True)
