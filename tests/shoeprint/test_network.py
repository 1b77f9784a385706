import numpy as np
import onnx
import pytest

from vestigia.numerics.runtime import open_session, runtime
from vestigia.shoeprint import network
from vestigia.shoeprint.head import apply_head
from vestigia.shoeprint.working import enhance
from vestigia.synthetic.marks import draw_mark, draw_reference


@pytest.fixture(scope="module", params=[(177, 145), (130, 96)], ids=["odd", "even"])
def pixels(request):
    rows, columns = request.param
    mark = draw_mark(draw_reference(rows), np.random.default_rng(0))
    return mark[60 : 60 + rows, 30 : 30 + columns]


@pytest.fixture(scope="module")
def graphs():
    return {form: network.build_graph(form) for form in ("float", "8-bit", "gpu")}


def cells(graph, pixels, threads=1):
    return open_session(graph, threads).run(None, {"pixels": enhance(pixels)})[0][0]


def test_the_gpu_form_gives_the_same_cells(graphs, pixels):
    exact = cells(graphs["float"], pixels)
    assert exact.shape == (-(-pixels.shape[0] // 16), -(-pixels.shape[1] // 16), 160)
    np.testing.assert_allclose(cells(graphs["gpu"], pixels), exact, atol=1e-3 * exact.std())
    assert "Conv" not in {node.op_type for node in onnx.load_from_string(graphs["gpu"]).graph.node}


@pytest.mark.parametrize("change", [lambda p: p, np.invert, lambda p: 255 * (p > 128).astype("u1")])
def test_eight_bits_hardly_turn_a_cell(graphs, pixels, change):
    exact, rounded = (apply_head(cells(graphs[f], change(pixels))) for f in ("float", "8-bit"))
    assert np.vecdot(exact.vectors, rounded.vectors).mean() > 0.99
    assert np.abs(exact.tread - rounded.tread).mean() < 0.02


def test_eight_bits_round_alike_on_any_number_of_threads(graphs, pixels):
    assert np.array_equal(cells(graphs["8-bit"], pixels, 1), cells(graphs["8-bit"], pixels, 3))


def test_no_weight_can_overflow_a_16_bit_sum_of_two_products(graphs):
    constants = onnx.load_from_string(graphs["8-bit"]).graph.initializer
    weights = [a for a in map(onnx.numpy_helper.to_array, constants) if a.dtype == np.int8]
    assert 0 < 2 * 255 * max(int(np.abs(each).max()) for each in weights) < 2**15


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_cuda_provider_that_cannot_start_leaves_the_cpu_and_the_results_alone(
    monkeypatch, capsys
):
    if network.CUDA in runtime().get_available_providers():
        pytest.skip("needs a build of onnxruntime without CUDA")
    monkeypatch.setattr(runtime(), "get_available_providers", lambda: [network.CUDA])
    monkeypatch.setattr(runtime(), "preload_dlls", lambda: print("Failed to load"))
    assert network._gpu_session.__wrapped__() is None
    printed = capsys.readouterr()
    assert (printed.out, "Failed to load" in printed.err) == ("", True)
