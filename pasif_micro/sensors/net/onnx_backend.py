"""The network as an ONNX graph, built in memory from the weights alone."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper

from pasif_micro.kinds import MOTIF_SITES
from pasif_micro.sensors.net import architecture
from pasif_micro.sensors.net.architecture import BASE_HEADS, Shape, conditioned_layers
from pasif_micro.sensors.net.description import Weights
from pasif_micro.sensors.net.onnx_operations import DOMAINS, FloatOperations, Int8Operations
from pasif_micro.sensors.scores import STATE_LIMIT


def _runtime() -> Any:
    """ONNX Runtime, which otherwise stores a device id and reports its use over the network."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, by the import
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # Windows has a channel of its own
    return onnxruntime


def onnx_model(
    shape: Shape,
    weights: Weights,
    ranges: Mapping[str, tuple[float, float]],
    constants: NDArray[np.float32],
    signal_count: int,
) -> bytes:
    """A network for one genome, which gives each kind of site and then the heads by base."""
    biases = {
        f"{name}.bias": weights[f"{name}.bias"]
        + (constants[:, None] * weights[f"{name}.constants"]).sum(0)
        for name in conditioned_layers(shape)
    }
    heads = {}
    for end in ("", ".bias"):
        rows = np.concatenate([weights[f"{head}.output{end}"] for head in BASE_HEADS])
        # The runtime's kernels have a slow path for the rest of a vector of 16.
        heads[f"by_base{end}"] = np.resize(rows, (-(-len(rows) // 16) * 16, *rows.shape[1:]))
    weights = {**weights, **biases, **heads}
    limits = {"by_base": (-STATE_LIMIT, STATE_LIMIT)}
    op = Int8Operations(weights, {**ranges, **limits}) if ranges else FloatOperations(weights)
    declare = helper.make_tensor_value_info
    channel_count = len(weights["input.numbers"])
    inputs = [
        declare("codons", TensorProto.INT32, ["rows", 1, "length"]),
        declare("numbers", TensorProto.FLOAT, ["rows", 1, channel_count, "length"]),
        *(declare(kind.name, TensorProto.INT64, [f"{kind.name}S"]) for kind in MOTIF_SITES),
    ]
    signals = None
    if signal_count:
        inputs.append(declare("signals", TensorProto.UINT8, ["rows", 1, "length", signal_count]))
        signals = op.whole_numbers("signals")
    places = {kind: kind.name for kind in MOTIF_SITES}
    features, sites = architecture.network(op, shape, "codons", "numbers", places, signals)
    width = len(heads["by_base"])
    results = [*sites, op.real_numbers(op.dense("by_base", features, width), width)]
    outputs = [declare(name, TensorProto.FLOAT, None) for name in results]
    graph = helper.make_graph(op.nodes, "sensors", inputs, outputs, op.constants)
    versions = [helper.make_opsetid(*each) for each in DOMAINS.items()]
    return helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString()


def open_session(model: bytes, length: int | None = None) -> Any:
    """On one thread. One for a single row of a fixed `length` is faster, as more steps fuse."""
    onnxruntime = _runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # one pattern would be kept for each size of input
    if length:
        options.add_free_dimension_override_by_name("rows", 1)
        options.add_free_dimension_override_by_name("length", length)
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
