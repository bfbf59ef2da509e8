"""`minimax`, `alphabeta` and `classical`: three settings of the one alpha-beta search."""

from dataclasses import replace
from functools import cache

from gomoku_zero.game.game import Game
from gomoku_zero.players.book import BOOK_FILE, Book, load_book
from gomoku_zero.players.options import Options
from gomoku_zero.players.player import Analysis, Candidate, Player, Request
from gomoku_zero.search.alphabeta.scores import build_tables
from gomoku_zero.search.alphabeta.searcher import Outcome, Searcher, Settings
from gomoku_zero.search.alphabeta.state import MAX_DEPTH
from gomoku_zero.search.alphabeta.weights import MAX_WIDTH, REFERENCE, Weights, load_weights
from gomoku_zero.search.stop import Stop

TUNED_FILE = BOOK_FILE.with_name("classical.toml")  # as `gomoku-zero tune` wrote it
_MAX_NODES = 10**15
_NODES_PER_SECOND = 1_000_000  # roughly; only for judging whether the book has searched longer


class AlphaBetaPlayer(Player):
    def __init__(self, settings: Settings, ms: float | None) -> None:
        self.ms = ms
        self._searcher = Searcher(settings)
        next(self._searcher.deepen(Game.from_moves("h8"), Stop()))  # Numba's first calls are slow

    def prepare(self, game: Game) -> None:
        build_tables(self._searcher.settings.weights, game.rule)

    def choose(self, request: Request) -> Analysis:
        for outcome in self._searcher.deepen(request.game, request.stop, request.top):
            if request.on_progress:
                request.on_progress(_analysis(outcome))
        return _analysis(outcome)


class BookPlayer(AlphaBetaPlayer):
    """Answers from the book, unless asked for several moves or a longer search than the book's."""

    def __init__(self, settings: Settings, ms: float | None, book: Book) -> None:
        super().__init__(settings, ms)
        self._book, self._nodes = book, settings.nodes or _MAX_NODES

    def choose(self, request: Request) -> Analysis:
        in_time = _MAX_NODES if request.seconds is None else request.seconds * _NODES_PER_SECOND
        is_enough = request.top <= 1 and min(self._nodes, in_time) <= self._book.nodes
        return (is_enough and self._book.look_up(request.game)) or super().choose(request)


@cache
def tuned_weights() -> Weights:
    return load_weights(TUNED_FILE)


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


def _settings(options: Options, weights: Weights, width: int | None = None) -> Settings:
    """`weights` and `width` apply where the options give none."""
    if path := options.path("weights"):
        weights = load_weights(path)
    return Settings(
        weights,
        width=options.integer("width", 1, MAX_WIDTH) or width or weights.width,
        depth=options.integer("depth", 1, MAX_DEPTH),
        nodes=options.integer("nodes", 1, _MAX_NODES),
    )


def minimax_player(options: Options) -> Player:
    settings = replace(_settings(options, REFERENCE, MAX_WIDTH), prune=False)
    return AlphaBetaPlayer(settings, options.ms(settings.depth, settings.nodes))


def alphabeta_player(options: Options) -> Player:
    settings = replace(_settings(options, REFERENCE), prune=options.switch("prune", True))
    return AlphaBetaPlayer(settings, options.ms(settings.depth, settings.nodes))


def classical_player(options: Options) -> Player:
    settings = replace(_settings(options, tuned_weights()), selective=True)
    ms = options.ms(settings.depth, settings.nodes)
    if settings.weights is tuned_weights() and settings.depth is None:
        return BookPlayer(settings, ms, load_book())
    return AlphaBetaPlayer(settings, ms)
