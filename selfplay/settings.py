"""What can be set about self-play."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from gomoku_zero.game.rules import DEFAULT_CONNECT, Rule
from gomoku_zero.search.mcts.settings import SELF_PLAY
from gomoku_zero.settings import SettingsGroup


class SelfPlaySettings(SettingsGroup):
    root: Literal["gumbel", "puct"] = Field(
        default="gumbel",
        description="How the root explores: Gumbel sampling, or PUCT with Dirichlet noise.",
    )
    playouts: int = Field(
        default=32, ge=2, le=2000, description="Network evaluations for each move."
    )
    tactics: bool = Field(
        default=True,
        description="The search answers threats, finds wins by fours and proves results. "
        "If not, it knows only the rules, and the run's model plays that way too.",
    )
    transpositions: bool = Field(
        default=True, description="Orders of moves that reach one position share their search."
    )
    gumbel_moves: int = Field(
        default=8, ge=2, le=32, description="Moves that the Gumbel root samples."
    )
    gumbel_scale: float = Field(
        default=0.3,
        gt=0,
        le=10,
        description="How far search values move the Gumbel policy from the priors.",
    )
    temperature: float = Field(
        default=SELF_PLAY["temperature"],
        ge=0.5,
        le=4,
        description="Divides the network's logits. Above 1, self-play keeps trying more moves.",
    )
    c_puct: float = Field(
        default=SELF_PLAY["c_puct"],
        gt=0,
        le=100,
        description="The weight of the priors against the values.",
    )
    first_play_from_parent: bool = Field(
        default=True,
        description="An untried move is valued by its parent. If not, it is assumed to draw.",
    )
    first_play_reduction: float = Field(
        default=SELF_PLAY["first_play_reduction"],
        ge=-2,
        le=2,
        description="How much worse than its parent an untried move is assumed to be.",
    )
    backup_sharpness: float = Field(
        default=SELF_PLAY["backup_sharpness"],
        ge=0,
        le=100,
        description="How much more the better moves count in a node's value. 0: the mean.",
    )
    certainty_power: float = Field(
        default=SELF_PLAY["certainty_power"],
        ge=0,
        le=10,
        description="How much more an evaluation counts where the network is sure. 0: all alike.",
    )
    dirichlet_share: float = Field(
        default=SELF_PLAY["dirichlet_share"],
        ge=0,
        le=1,
        description="Of the PUCT root's priors, the part that is noise.",
    )
    dirichlet_concentration: float = Field(
        default=SELF_PLAY["dirichlet_concentration"],
        ge=0.1,
        le=1000,
        description="That noise's alpha, summed over the moves.",
    )
    sampled_moves: int = Field(
        default=6,
        ge=0,
        le=500,
        description="After the opening, the PUCT root draws so many moves by their visits.",
    )
    pattern_positions: int = Field(
        default=6_000,
        ge=0,
        description="The first positions come from the pattern evaluator. 0 learns from nothing.",
    )
    pattern_playouts: int = Field(
        default=64, ge=2, le=2000, description="Playouts for those positions."
    )
    dealt_openings: bool = Field(
        default=True, description="Games start from a few random stones, not the empty board."
    )
    plain_opening_share: float = Field(
        default=0.1,
        ge=0,
        le=1,
        description="Games that start from 0 to 2 stones, not a balanced opening.",
    )
    outcome_weight: float = Field(
        default=0.3,
        ge=0,
        le=1,
        description="The result's share of a value target; the rest is searched.",
    )
    real_draws: bool = Field(
        default=False,
        description="Long games are played out, with fewer playouts and samples the likelier a "
        "draw is. If not, they are cut short.",
    )
    restart_share: float = Field(
        default=0.5,
        ge=0,
        le=0.9,
        description="Games that start from the position that the game before misjudged most.",
    )
    surprise: float = Field(
        default=0.3,
        ge=0,
        le=2,
        description="Where a search moves the value by more, it goes on, and is stored twice. "
        "2: never.",
    )
    inference: Literal["auto", "onnx", "torch"] = Field(
        default="auto",
        description="onnx: a process on each core runs the network. torch: threads share one "
        "evaluator on the device. auto: whichever measures faster.",
    )
    device_batch: int = Field(
        default=512, ge=8, le=8192, description="Positions sent to the torch evaluator at once."
    )


@dataclass(frozen=True)
class Job:
    """All that a worker must know, apart from the weights."""

    size: int
    rule: Rule
    settings: SelfPlaySettings
    seed: int
    connect: int = DEFAULT_CONNECT
