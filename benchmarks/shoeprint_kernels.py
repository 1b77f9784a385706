"""Correlation against `matchTemplate`, and it and the network against this machine's peak."""

from dataclasses import dataclass
from functools import partial

import cv2
import fid300
import numpy as np
import onnx
from common import print_table, seconds
from onnx import TensorProto, helper, numpy_helper

from vestigia.method import SearchOptions
from vestigia.numerics import correlation
from vestigia.numerics.runtime import open_session, product
from vestigia.numerics.threads import parallel_list, thread_count
from vestigia.shoeprint import close_look, network, survey

# The time of `matchTemplate` is proportional to the references, so this many are timed.
SAMPLED = 16
ROUNDS = 7
SQUARE = 1536


@dataclass(frozen=True)
class Pass:
    """What one pass of a search correlates."""

    references: np.ndarray
    poses: np.ndarray
    grid: tuple[int, int]
    rows: range
    columns: range
    at_once: int

    def flop(self):
        """Of the products that follow the transforms."""
        frequencies, channels = self.grid[0] // 2 + 1, self.poses.shape[3]
        inverse = len(self.columns) * (8 * self.grid[1] + 4 * len(self.rows))
        each = frequencies * (8 * self.grid[1] * channels + inverse)
        return len(self.references) * len(self.poses) * each


def passes(searcher, mark):
    model, references = searcher.method.model, searcher.references
    fine = np.zeros((7 * close_look.REFERENCES_AT_ONCE, *close_look.REFERENCE_SHAPE, 64), np.int8)
    for row, canvas in enumerate(fine):
        cells = references.array("cells", row)
        canvas[: cells.shape[0], : cells.shape[1]] = cells
    for options in SearchOptions(upright=True, mirror=False), SearchOptions():
        probe = searcher.method.prepare(mark, options)
        looks = probe.looks[: survey.LOOKS_AT_ONCE]
        maps = survey.predicted(probe.mark, looks, model)
        shifts = survey.row_shifts(looks), survey.COLUMN_SHIFTS
        coarse = references.stack("coarse")
        yield "Coarse", Pass(coarse, maps, survey.GRID, *shifts, survey.REFERENCES_AT_ONCE)
    look = close_look.look_closely(looks[0].view, model)
    layout = close_look.GRID, look.rows, look.columns, close_look.REFERENCES_AT_ONCE
    yield "Fine", Pass(fine, look.maps, *layout)


def match_template(job):
    """A call that finds the sampled references' peaks. Each pose is cut down to its own cells."""
    templates = []
    for pose in job.poses:
        left, top, width, height = cv2.boundingRect(pose.any(axis=2).astype(np.uint8))
        planes = pose[top : top + height, left : left + width].transpose(2, 0, 1).copy()
        rows = np.arange(top + job.rows.start, top + job.rows.stop + height - 1)
        columns = np.arange(left + job.columns.start, left + job.columns.stop + width - 1)
        templates.append((planes, np.ix_(rows % job.grid[0], columns % job.grid[1])))

    def laid_out(cells):
        on_grid = np.zeros((cells.shape[2], *job.grid), np.float32)
        on_grid[:, : cells.shape[0], : cells.shape[1]] = cells.transpose(2, 0, 1)
        return [(np.ascontiguousarray(on_grid[:, *part]), planes) for planes, part in templates]

    def peaks(pairs):
        method = [cv2.TM_CCORR] * job.poses.shape[3]
        return [sum(map(cv2.matchTemplate, image, planes, method)).max() for image, planes in pairs]

    return partial(parallel_list, peaks, [*map(laid_out, job.references[:SAMPLED])])


def correlation_row(name, job, peak):
    runs = np.split(job.references, range(job.at_once, len(job.references), job.at_once))
    transform = partial(correlation.reference_spectra, grid=job.grid)
    spectra, probes = parallel_list(transform, runs), correlation.probe_spectra(job.poses, job.grid)

    def ours(run):
        return correlation.peak_values(run, probes, job.grid, job.rows, job.columns)

    theirs = match_template(job)
    np.testing.assert_allclose(theirs(), ours(spectra[0])[:SAMPLED], rtol=1e-3)
    jobs = (
        theirs,
        partial(parallel_list, ours, spectra),
        partial(parallel_list, lambda run: ours(transform(run)), runs),
    )
    theirs_s, at_hand_s, whole_s = np.median(
        [[seconds(j, 3) for j in jobs] for _ in range(ROUNDS)], 0
    )
    theirs_s *= len(job.references) / SAMPLED
    rate = job.flop() / at_hand_s / 1e9
    return [
        f"{name}: {len(job.poses)} poses, {len(job.references):,} references",
        f"{1000 * at_hand_s:.1f}",
        f"{theirs_s / at_hand_s:,.0f}×",
        f"{theirs_s / whole_s:,.0f}×",
        f"{rate:.0f} ({rate / peak:.0%})",
    ]


def giga_operations(job, operations):
    """A second, with every thread doing `job` over and over."""
    count = 4 * thread_count()
    return count * operations / seconds(lambda: parallel_list(job, range(count)), ROUNDS) / 1e9


def peak_rates():
    """Of one large matrix product on each thread, in floats and in bytes."""
    square, operations = np.ones((SQUARE, SQUARE), np.float32), 2 * SQUARE**3
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", "ab", "c")],
        "bytes",
        [helper.make_tensor_value_info("a", TensorProto.UINT8, None)],
        [helper.make_tensor_value_info("c", TensorProto.INT32, None)],
        [numpy_helper.from_array(square.astype(np.int8), "b")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    session, given = open_session(model.SerializeToString()), {"a": square.astype(np.uint8)}
    jobs = lambda _: product(square, square).shape, lambda _: len(session.run(None, given))
    return [giga_operations(job, operations) for job in jobs]


def network_operations(pixels):
    model = onnx.load_from_string(network.build_graph("float"))
    sides = model.graph.input[0].type.tensor_type.shape.dim
    sides[0].dim_value, sides[1].dim_value = pixels.shape
    graph = onnx.shape_inference.infer_shapes(model).graph
    shapes = {v.name: [d.dim_value for d in v.type.tensor_type.shape.dim] for v in graph.value_info}
    kernels = {constant.name: np.prod(constant.dims[1:]) for constant in graph.initializer}
    convolutions = (node for node in graph.node if node.op_type == "Conv")
    return sum(2 * np.prod(shapes[n.output[0]]) * kernels[n.input[1]] for n in convolutions)


def network_rows(pixels, peaks):
    operations = network_operations(pixels)
    for title, eight_bit in ("32-bit floats, for references", False), ("8 bits, for marks", True):
        run = partial(network.network_cells, pixels, eight_bit)
        rate = giga_operations(lambda _, run=run: run(), operations)
        yield [title, f"{peaks[eight_bit]:,.0f}", f"{rate:,.0f} ({rate / peaks[eight_bit]:.0%})"]


if __name__ == "__main__":
    searcher, mark, peaks = (
        fid300.gallery().searcher(),
        fid300.samples("marks.csv")[0],
        peak_rates(),
    )
    header = "Pass", "ms", "Against `matchTemplate`", "Transforms included", "GFLOP/s (of peak)"
    print_table(header, (correlation_row(*each, peaks[0]) for each in passes(searcher, mark)))
    header = "The network in", "Peak, 10⁹ operations a second", "Reached"
    print_table(header, network_rows(mark.picture.pixels, peaks))
