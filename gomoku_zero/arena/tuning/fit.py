"""The weights that best predict who won and which move the search chose."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gomoku_zero.arena.tuning.samples import CHOICES, Samples
from gomoku_zero.search.alphabeta.weights import TERMS, Terms, Weights

SCALE = 2000  # the fitted weights' unit: a score of SCALE / 2 multiplies the odds by e
_RIDGE = 3.0  # pulls towards zero a weight that few samples speak of
_NEWTON_STEPS = 20
_CHUNK = 2048  # samples at a time, which bounds the memory
_SIGNS = np.array([1, -1], np.float32)[:, None]  # the opponent's points count against the mover


def fit_choices(features: NDArray[Any], targets: NDArray[Any], real: NDArray[Any]) -> NDArray[Any]:
    """Softmax regression by Newton's method.

    Finds the weights for which softmax(`features` [sample, choice, feature] @ weights), over the
    `real` [sample, choice] choices, is closest to `targets` [sample, choice].
    """
    weights = np.zeros(features.shape[2])
    for _ in range(_NEWTON_STEPS):
        slope, curvature = _RIDGE * weights, _RIDGE * np.eye(len(weights))
        for start in range(0, len(features), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            rows = features[chunk].astype(np.float32)
            logits = np.where(real[chunk], rows @ weights.astype(np.float32), -np.inf)
            chances = np.exp(logits - logits.max(axis=1, keepdims=True))
            chances /= chances.sum(axis=1, keepdims=True)
            rows -= chances[:, None] @ rows
            slope -= np.tensordot(targets[chunk].astype(np.float32), rows, 2)
            spread = (rows * np.sqrt(chances)[..., None]).reshape(-1, len(weights))
            curvature += spread.T @ spread
        step = np.linalg.solve(curvature, slope)
        longest = np.abs(step).max()
        weights -= step / max(1.0, longest)  # far from the answer, a whole step can overshoot
        if longest < 0.01:
            break
    return weights


def _fit_values(features: NDArray[Any], values: NDArray[np.float32]) -> NDArray[Any]:
    """Logistic regression, which is a choice between winning and losing."""
    choices = np.stack([features, np.zeros_like(features)], axis=1)
    targets = np.stack([1 + values, 1 - values], axis=1) / 2
    return fit_choices(choices, targets, np.ones(targets.shape, np.bool_))


def _as_terms(logits: NDArray[Any]) -> Terms:
    scores = np.rint(logits * SCALE / 2).astype(int).tolist()
    return dict(zip(TERMS, scores, strict=True))


def fit_weights(samples: Samples, width: int) -> Weights:
    totals = samples.totals * _SIGNS
    rows = np.column_stack([totals.reshape(len(totals), 2 * len(TERMS)), np.ones(len(totals))])
    *flat, tempo = _fit_values(rows, samples.values)
    worth = np.reshape(flat, (2, len(TERMS)))
    making, spoiling = _fit_ranking(samples)
    weights = Weights(
        width=width,
        scale=SCALE,
        tempo=round(tempo * SCALE / 2),
        patterns=_as_terms(worth[0]),
        opponent=_as_terms(worth[1]),
        making=_as_terms(making),
        spoiling=_as_terms(spoiling),
    )
    return _with_ratios(weights, (totals * worth).sum(axis=2), samples)


def _fit_ranking(samples: Samples) -> NDArray[Any]:
    """[side, term]"""
    features = samples.choices.reshape(-1, CHOICES, 2 * len(TERMS))
    real = np.arange(CHOICES) < samples.counts[:, None]
    chosen = np.broadcast_to(np.arange(CHOICES) == 0, real.shape)
    return fit_choices(features, chosen, real).reshape(2, len(TERMS))


def _with_ratios(weights: Weights, sums: NDArray[Any], samples: Samples) -> Weights:
    """Fit how much each side's sum, `sums` [position, side], counts with each colour to move."""
    by_colour = [sums * (samples.colours == colour)[:, None] for colour in range(2)]
    fitted = _fit_values(np.column_stack([*by_colour, np.ones(len(sums))]), samples.values)
    ratios = np.clip(fitted[:4], 0.5, 2).round(3).tolist()
    return replace(
        weights,
        tempo=round(fitted[4] * SCALE / 2),
        black_attack=ratios[0],
        black_defence=ratios[1],
        white_attack=ratios[2],
        white_defence=ratios[3],
    )
