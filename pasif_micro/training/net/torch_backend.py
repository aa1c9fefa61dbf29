"""The network's operations in PyTorch."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pasif_micro.dna import CODON_COUNT
from pasif_micro.errors import PasifError
from pasif_micro.sensors.net.architecture import Shape, conditioned_layers
from pasif_micro.sensors.net.description import Weights


def fastest_precision(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it; emulated, it is far slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        features = torch.cpu.get_capabilities()
        native = bool(features.get("avx512_bf16") or features.get("amx_bf16"))
    return torch.bfloat16 if native else torch.float32


class TorchOperations:
    """Weights come from `initial`, or are drawn when first used. Each is a matrix or a bias."""

    def __init__(self, shape: Shape, initial: Weights, device: torch.device, seed: int) -> None:
        self.weights: dict[str, Tensor] = {}
        self.constants = torch.empty(0)  # of each row's genome
        self._initial, self._device = initial, device
        self._conditioned = conditioned_layers(shape)
        self._precision = fastest_precision(device)
        self._random = torch.Generator().manual_seed(seed)

    def _weight(self, name: str, size: tuple[int, ...], spread: float) -> Tensor:
        if name not in self.weights:
            if name not in self._initial:
                values = torch.randn(size, generator=self._random) * spread
            elif self._initial[name].shape == size:
                values = torch.from_numpy(self._initial[name].astype(np.float32))
            else:
                raise PasifError(f"layer {name} of the starting network does not fit its shape")
            self.weights[name] = values.to(self._device).requires_grad_()
        return self.weights[name]

    def _layer(self, name: str, inputs: int, outputs: int, gain: float) -> tuple[Tensor, Tensor]:
        matrix = self._weight(name, (outputs, inputs), gain / inputs**0.5)
        bias = self._weight(f"{name}.bias", (outputs,), 0.0)
        return matrix.to(self._precision), bias.to(self._precision)

    def _for_genome(self, name: str, x: Tensor) -> Tensor:
        if name not in self._conditioned:
            return x
        size = (self.constants.shape[1], self._conditioned[name])
        shifts = self.constants @ self._weight(f"{name}.constants", size, 0.1)
        return x + shifts.to(self._precision)[:, None]

    def conv(
        self, name: str, x: Tensor, width: int, size: int = 1, dilation: int = 1, gain: float = 1.0
    ) -> Tensor:
        if size == 1:
            return self.dense(name, x, width, gain)
        matrix, bias = self._layer(name, size * x.shape[-1], width, gain)
        # These views are PyTorch's channels-last layout, in which its CPU kernels are fastest.
        image, kernel = x.unsqueeze(1), matrix.view(width, 1, size, -1)
        result = functional.conv2d(
            *(image.permute(0, 3, 1, 2), kernel.permute(0, 3, 1, 2), bias),
            padding=(0, dilation * (size // 2)),
            dilation=(1, dilation),
        )
        return self._for_genome(name, result.permute(0, 2, 3, 1).squeeze(1))

    def fold(self, name: str, x: Tensor, factor: int, width: int) -> Tensor:
        cells = x.reshape(len(x), -1, factor * x.shape[-1])
        return self._for_genome(name, self.dense(name, cells, width))

    def unfold(self, name: str, x: Tensor, factor: int, width: int) -> Tensor:
        return self.dense(name, x, factor * width, 0.5).view(len(x), -1, width)

    def embed(self, name: str, tokens: Tensor, numbers: Tensor, width: int) -> Tensor:
        table = self._weight(f"{name}.codons", (CODON_COUNT, width), 1.0)
        slopes = self._weight(f"{name}.numbers", (numbers.shape[1], width), 0.5)
        vectors = torch.addmm(
            table.index_select(0, tokens.view(-1).long()), numbers.mT.flatten(0, 1), slopes
        )
        return vectors.to(self._precision).view(*tokens.shape, width)

    def around(self, x: Tensor, places: Tensor, count: int) -> Tensor:
        return x.view(-1, x.shape[-1]).index_select(0, places).view(-1, count * x.shape[-1])

    def dense(self, name: str, x: Tensor, width: int, gain: float = 1.0) -> Tensor:
        return functional.linear(
            x.to(self._precision), *self._layer(name, x.shape[-1], width, gain)
        )

    def relu(self, x: Tensor) -> Tensor:
        return x.relu()

    def add(self, x: Tensor, y: Tensor) -> Tensor:
        return x + y
