import numpy as np
import pytest
from onnx import TensorProto, helper

from vestigia.numerics.runtime import PRODUCT_MODEL, product


def test_the_ready_made_model_is_one_matrix_product():
    a, b, c = (helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in "abc")
    graph = helper.make_graph([helper.make_node("MatMul", "ab", "c")], "product", [a, b], [c])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    assert model.SerializeToString() == PRODUCT_MODEL


@pytest.mark.parametrize("seed", range(6))
def test_product_agrees_with_numpy_on_stacks_and_views(seed):
    random = np.random.default_rng(seed)
    stack, rows, inner, columns = random.integers(1, 40, 4)
    a = random.standard_normal((stack, inner, rows), np.float32).mT
    b = random.standard_normal((stack, inner, 2 * columns), np.float32)[..., ::2]
    np.testing.assert_allclose(product(a, b), a @ b, atol=1e-4)
    np.testing.assert_allclose(product(a[0], b), a[0] @ b, atol=1e-4)


def test_a_result_outlives_later_products():
    ones = np.ones((64, 64), np.float32)
    kept = product(ones, ones)
    product(2 * ones, ones)
    assert (kept == 64).all()
