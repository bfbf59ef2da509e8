import numpy as np
import pytest

from gomoku_zero.evaluation.star.dense import ROWS_AT_ONCE, Finish, transform
from gomoku_zero.lanes import LANES


@pytest.mark.parametrize("finish", Finish)
@pytest.mark.parametrize("outputs", range(LANES, 8 * LANES, LANES))
def test_a_dense_layer_is_numpys_at_every_width_and_leaves_later_rows_alone(outputs, finish):
    rng, rows = np.random.default_rng(outputs), 2 * ROWS_AT_ONCE
    shapes = (rows + 1, 21), (1 + 21, outputs), (rows + 1, outputs)
    inputs, layer, out = (rng.normal(size=shape).astype(np.float32) for shape in shapes)
    expected, product = out.copy(), inputs[:rows] @ layer[1:] + layer[0]
    expected[:rows] = {
        Finish.STORE: product,
        Finish.RECTIFY: np.maximum(product, 0),
        Finish.ADD: product + out[:rows],
    }[finish]
    transform(inputs, layer, out, rows, finish)
    np.testing.assert_allclose(out, expected, atol=1e-4)
