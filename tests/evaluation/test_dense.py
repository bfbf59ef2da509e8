import numpy as np
import pytest

from gomoku_zero.evaluation.star.dense import Finish, multiply
from gomoku_zero.lanes import LANES


@pytest.mark.parametrize("finish", Finish)
@pytest.mark.parametrize("turned", [False, True])
def test_a_product_is_numpys_at_every_shape_and_leaves_later_rows_alone(turned, finish):
    rng = np.random.default_rng(0)
    for _ in range(60):
        rows, inner, biases = rng.integers([10, 30, 2])
        columns = LANES * rng.integers(1, 8)
        shapes = (rows, inner), (inner, columns), (biases, columns), (rows + 4, columns)
        left, right, bias, out = (rng.normal(size=shape).astype(np.float32) for shape in shapes)
        expected, product = out.copy(), left @ right + bias.sum(axis=0)
        expected[:rows] = {
            Finish.STORE: product,
            Finish.RECTIFY: np.maximum(product, 0),
            Finish.ADD: product + out[:rows],
        }[finish]
        multiply(left.T.copy() if turned else left, turned, right, bias, out[:rows], finish)
        np.testing.assert_allclose(out, expected, atol=1e-4)
