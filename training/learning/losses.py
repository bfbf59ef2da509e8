"""What the learner minimises. A new head of the network gets its loss here, and nowhere else."""

from torch import Tensor
from torch.nn import functional

from gomoku_zero.evaluation.onnx_evaluator import DRAW, UNCERTAINTY
from models.network import Heads
from training.config import LearnerSettings

Figures = dict[str, Tensor]  # numbers to average and report, by their keys in metrics.jsonl

_LEAST_LOG_PRIOR = -40  # below it, exp is slow and adds nothing
_USUAL_LOGIT = -3.4  # of (error / 2)^2, which makes a usual error 0.36


def _uncertainty_loss(heads: Heads, values: Tensor) -> Tensor:
    """A cross-entropy is least at the mean of its targets, and rare large ones cannot upset it."""
    squares = ((heads["value"].detach().tanh() - values) / 2).square()
    return functional.binary_cross_entropy_with_logits(_USUAL_LOGIT + heads[UNCERTAINTY], squares)


def loss_of(
    heads: Heads,
    planes: Tensor,
    policies: Tensor,
    values: Tensor,
    draws: Tensor,
    settings: LearnerSettings,
) -> tuple[Tensor, Figures]:
    """The targets: `policies` [N, size * size], the mover's `values` [N], and `draws` [N]."""
    log_priors = heads["policy"].log_softmax(1).flatten()
    policy_loss = -log_priors.dot(policies.flatten()) / len(values)
    log_priors = log_priors.detach().clamp(min=_LEAST_LOG_PRIOR)
    # tanh(v) = 2 sigmoid(2v) - 1, and cross-entropy still pulls where tanh has gone flat.
    value_loss = functional.binary_cross_entropy_with_logits(2 * heads["value"], (values + 1) / 2)
    figures = {
        "policy_loss": policy_loss,
        "policy_entropy": -log_priors.exp().dot(log_priors) / len(values),
        "value_cross_entropy": value_loss,
        "value_loss": functional.mse_loss(heads["value"].tanh(), values),  # only reported
    }
    total = policy_loss + settings.value_weight * value_loss
    if UNCERTAINTY in heads:
        figures["uncertainty_loss"] = _uncertainty_loss(heads, values)
        total = total + figures["uncertainty_loss"]
    if DRAW in heads:
        figures["draw_loss"] = functional.binary_cross_entropy_with_logits(heads[DRAW], draws)
        total = total + figures["draw_loss"]
    return total, figures
