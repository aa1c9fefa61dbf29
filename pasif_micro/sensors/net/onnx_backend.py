"""The network's operations as an ONNX graph, built in memory from the weights alone."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from pasif_micro.kinds import MOTIF_SITES
from pasif_micro.sensors.net import architecture
from pasif_micro.sensors.net.architecture import Shape, conditioned_layers
from pasif_micro.sensors.net.description import Weights


class OnnxOperations:
    """Tensors are names, of shape (rows, 1, length, channels)."""

    def __init__(self, weights: Weights) -> None:
        self._weights = {name: array.astype(np.float32) for name, array in weights.items()}
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self._widths: dict[str, int] = {}

    def node(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        self._widths[output] = self._widths.get(names[0], 0)
        return output

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name

    def _convolve(self, name: str, x: str, width: int, size: int, **attributes: Any) -> str:
        # The runtime cancels the transposes between one convolution and the next.
        kernel = self._weights[name].reshape(width, 1, size, -1).transpose(0, 3, 1, 2)
        image = self.node("Transpose", x, perm=[0, 3, 1, 2])
        image = self.node("Conv", image, kernel, self._weights[f"{name}.bias"], **attributes)
        result = self.node("Transpose", image, perm=[0, 2, 3, 1])
        self._widths[result] = width
        return result

    def conv(
        self, name: str, x: str, width: int, size: int = 1, dilation: int = 1, gain: float = 1.0
    ) -> str:
        reach = dilation * (size // 2)
        return self._convolve(name, x, width, size, pads=[0, reach] * 2, dilations=[1, dilation])

    def fold(self, name: str, x: str, factor: int, width: int) -> str:
        return self._convolve(name, x, width, factor, strides=[1, factor])

    def unfold(self, name: str, x: str, factor: int, width: int) -> str:
        matrix = self._weights[name].reshape(factor * width, -1)
        wide = self.add(
            self.node("MatMul", x, matrix.T), self._constant(self._weights[f"{name}.bias"])
        )
        return self.node("Reshape", wide, np.array([0, 1, -1, width]))

    def embed(self, name: str, tokens: str, numbers: str, width: int) -> str:
        vectors = self.node("Gather", self._weights[f"{name}.codons"], tokens)
        by_base = self.node("Transpose", numbers, perm=[0, 1, 3, 2])
        return self.add(vectors, self.node("MatMul", by_base, self._weights[f"{name}.numbers"]))

    def around(self, x: str, places: str, count: int) -> str:
        width = self._widths[x]
        rows = self.node("Gather", self.node("Reshape", x, np.array([-1, width])), places)
        return self.node("Reshape", rows, np.array([-1, count * width]))

    def dense(self, name: str, x: str, width: int, gain: float = 1.0) -> str:
        matrix = self._weights[name].reshape(width, -1)
        flat = self.node("Reshape", x, np.array([-1, matrix.shape[1]]))
        return self.node("Gemm", flat, matrix.T, self._weights[f"{name}.bias"])

    def relu(self, x: str) -> str:
        return self.node("Relu", x)

    def add(self, x: str, y: str) -> str:
        return self.node("Add", x, y)


def _runtime() -> Any:
    """ONNX Runtime, which otherwise stores a device id and reports its use over the network."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, by the import
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # Windows has a channel of its own
    return onnxruntime


def onnx_model(
    shape: Shape, weights: Weights, constants: NDArray[np.float32], signal_count: int
) -> bytes:
    """A network for one genome, which gives the states and then each kind of site."""
    biases = {
        f"{name}.bias": weights[f"{name}.bias"]
        + (constants[:, None] * weights[f"{name}.constants"]).sum(0)
        for name in conditioned_layers(shape)
    }
    op = OnnxOperations({**weights, **biases})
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
        signals = op.node("Cast", "signals", to=TensorProto.FLOAT)
    places = {kind: kind.name for kind in MOTIF_SITES}
    features, sites = architecture.network(op, shape, "codons", "numbers", places, signals)
    results = [architecture.base_head(op, "states", features), *sites]
    outputs = [declare(name, TensorProto.FLOAT, None) for name in results]
    graph = helper.make_graph(op.nodes, "sensors", inputs, outputs, op.constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return model.SerializeToString()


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
