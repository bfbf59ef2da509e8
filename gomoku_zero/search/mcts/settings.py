"""The search's constants, and their values. docs/methods.md has the matches that chose them."""

from enum import IntEnum

from gomoku_zero.native.compiled import Record


class Exploration(IntEnum):
    """How the root picks its children. Below the root it is always PUCT."""

    NONE = 0  # PUCT, for playing
    DIRICHLET = 1  # PUCT on noisy priors, as in AlphaZero
    GUMBEL = 2  # sampling without replacement, then sequential halving


class Settings(Record):
    c_puct: float  # the weight of the priors against the values
    temperature: float  # divides the evaluator's logits: above one, the search is wider
    first_play_from_parent: bool  # off: an untried move is assumed to draw
    first_play_reduction: float  # how much worse than its parent an untried move is assumed to be
    lcb_margin: float  # a move's lower confidence bound is its value less this / sqrt(visits)
    backup_sharpness: float  # how much more the better moves count in a node's value; 0: the mean
    certainty_power: float  # an evaluation counts as (1 / its squared error) to this power
    draw_penalty: float  # how much worse a certain draw seems, in choosing what to search
    tactics: bool  # off: every legal move is searched, and no proof passes to a parent
    fours_budget: int  # fours tried at each leaf
    transpositions: bool
    solver_steps: float  # for each playout, to refute the move that is about to be chosen
    widening_visits: int  # with so many, a node gets its unlikely moves too; 0: never
    exploration: int
    gumbel_moves: int  # root moves sampled
    gumbel_scale: float  # logits per unit of value and per visit
    dirichlet_share: float  # of the root's priors
    dirichlet_concentration: float  # alpha, summed over the moves


USUAL: dict[str, float] = {  # and zero for the rest
    "tactics": True,
    "transpositions": True,
    "first_play_from_parent": True,
    "c_puct": 1.1,
    "temperature": 1.0,
    "first_play_reduction": 0.2,
    "fours_budget": 40,
    "dirichlet_share": 0.25,
    "dirichlet_concentration": 10.0,
}
SELF_PLAY = USUAL | {"backup_sharpness": 2.5, "certainty_power": 0.7}
PLAYING = USUAL | {  # with a network
    "c_puct": 0.7,
    "temperature": 1.25,
    "first_play_reduction": 0.1,
    "lcb_margin": 0.5,
    "backup_sharpness": 2.5,
    "certainty_power": 0.5,
    "draw_penalty": 0.35,
    "solver_steps": 0.5,
    "widening_visits": 256,
}
_PLAIN_C_PUCT = 2.5  # AlphaZero's 1.25, for values that span 2 and not 1


def new_settings(**changes: float) -> Settings:
    return Settings.new(**(USUAL | changes))


def plain_settings(c_puct: float = _PLAIN_C_PUCT) -> Settings:
    """The search as published, which knows of the game only its legal moves and its end."""
    return new_settings(
        c_puct=c_puct, tactics=False, transpositions=False, first_play_from_parent=False
    )


def playing_settings(tactics: bool) -> Settings:
    return new_settings(**PLAYING) if tactics else plain_settings()
