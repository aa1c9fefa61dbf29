"""The network's operations as ONNX nodes, in floating point and in 8 bits."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from pasif_micro.sensors.net.description import Weights, sum_name

_MICROSOFT = "com.microsoft"
DOMAINS = {"": 17, _MICROSOFT: 1}
# Without VNNI, x86 adds two products in 16 bits, and 8-bit weights would overflow that.
_MOST_WEIGHT = 64


class FloatOperations:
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
        self.constants.append(numpy_helper.from_array(np.asarray(array, order="C"), name))
        return name

    def _kernel(self, name: str, width: int, size: int) -> NDArray[np.float32]:
        return self._weights[name].reshape(width, 1, size, -1).transpose(0, 3, 1, 2)

    def _convolve(self, name: str, x: str, width: int, size: int, **attributes: Any) -> str:
        # The runtime cancels the transposes between one convolution and the next.
        kernel = self._kernel(name, width, size)
        image = self.node("Transpose", x, perm=[0, 3, 1, 2])
        image = self.node("Conv", image, kernel, self._weights[f"{name}.bias"], **attributes)
        result = self.node("Transpose", image, perm=[0, 2, 3, 1])
        self._widths[result] = width
        return result

    def whole_numbers(self, x: str) -> str:
        """Bytes, as a tensor that layers take."""
        return self.node("Cast", x, to=TensorProto.FLOAT)

    def real_numbers(self, x: str, width: int) -> str:
        """What `dense` gave, as rows of floats."""
        return x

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


class _Scale(NamedTuple):
    step: NDArray[np.float32]
    zero: NDArray[np.uint8]
    layer: str


class Int8Operations(FloatOperations):
    """Every layer with a range works in 8 bits. Ranges are fixed, so that a base's scores do not
    depend on what else is in the batch."""

    def __init__(self, weights: Weights, ranges: Mapping[str, tuple[float, float]]) -> None:
        super().__init__(weights)
        self._ranges = ranges
        self._scales: dict[str, _Scale] = {}

    def node(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        output = super().node(kind, *inputs, **attributes)
        if kind in ("Reshape", "Gather") and (scale := self._scales.get(self.nodes[-1].input[0])):
            self._scales[output] = scale
        return output

    def _scaled(
        self, layer: str, kind: str, *inputs: Any, last: Any = (), **attributes: Any
    ) -> str:
        low, high = self._ranges[layer]
        step = max(high - low, 1e-3) / 255
        scale = _Scale(np.array(step, np.float32), np.array(round(-low / step), np.uint8), layer)
        output = self.node(kind, *inputs, *scale[:2], *last, **attributes)
        self._scales[output] = scale
        return output

    def _convolve(self, name: str, x: str, width: int, size: int, **attributes: Any) -> str:
        kernel, (step, zero, _) = self._kernel(name, width, size), self._scales[x]
        steps = np.maximum(abs(kernel).max((1, 2, 3)), 1e-4) / np.float32(_MOST_WEIGHT)
        whole = np.rint(kernel / steps[:, None, None, None]).astype(np.int8)
        bias = np.rint(self._weights[f"{name}.bias"] / (steps * step)).astype(np.int32)
        result = self._scaled(
            *(name, "QLinearConv", x, step, zero, whole, steps, np.zeros(width, np.int8)),
            last=[bias],
            domain=_MICROSOFT,
            channels_last=1,
            **attributes,
        )
        self._widths[result] = width
        return result

    def whole_numbers(self, x: str) -> str:
        self._scales[x] = _Scale(np.array(1, np.float32), np.array(0, np.uint8), x)
        return x

    def real_numbers(self, x: str, width: int) -> str:
        rows = self.node("Reshape", x, np.array([-1, width]))
        return self.node("DequantizeLinear", rows, *self._scales[x][:2])

    def unfold(self, name: str, x: str, factor: int, width: int) -> str:
        wide = self._convolve(name, x, factor * width, 1)
        return self.node("Reshape", wide, np.array([0, 1, -1, width]))

    def embed(self, name: str, tokens: str, numbers: str, width: int) -> str:
        return self._scaled(name, "QuantizeLinear", super().embed(name, tokens, numbers, width))

    def dense(self, name: str, x: str, width: int, gain: float = 1.0) -> str:
        if name not in self._ranges:
            exact = self.node("DequantizeLinear", x, *self._scales[x][:2])
            return super().dense(name, exact, width)
        row = self.node("Reshape", x, np.array([1, 1, -1, self._weights[name].shape[1]]))
        return self._convolve(name, row, width, 1)

    def relu(self, x: str) -> str:
        """A range that begins at zero has already done it."""
        return x

    def add(self, x: str, y: str) -> str:
        if y not in self._scales:
            return super().add(x, y)
        (*own, _), (*other, layer) = self._scales[x], self._scales[y]
        return self._scaled(sum_name(layer), "QLinearAdd", x, *own, y, *other, domain=_MICROSOFT)
