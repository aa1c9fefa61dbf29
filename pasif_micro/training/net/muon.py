"""The optimiser of the network's hidden matrices."""

from collections import defaultdict

import torch
from torch import Tensor

from pasif_micro.training.net.torch_backend import fastest_precision


class Muon(torch.optim.Optimizer):
    """Momentum, with each matrix's step made nearly orthogonal (Jordan et al., 2024).

    PyTorch's own version works in bfloat16 on every CPU, and on one matrix at a time.
    """

    def __init__(self, matrices: list[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})
        self._precision = fastest_precision(matrices[0].device)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        by_shape: dict[torch.Size, list[Tensor]] = defaultdict(list)
        for matrix in group["params"]:
            by_shape[matrix.shape].append(matrix)
        for (rows, columns), matrices in by_shape.items():
            gradients = torch.stack([matrix.grad for matrix in matrices])  # type: ignore[misc]
            momentum = self.state[matrices[0]].setdefault("momentum", torch.zeros_like(gradients))
            direction = gradients.lerp_(momentum.lerp_(gradients, 0.1), 0.9)
            steps = (
                self._orthogonal(direction.mT).mT if rows > columns else self._orthogonal(direction)
            )
            for matrix, step in zip(matrices, steps.float(), strict=True):
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.add_(step, alpha=-group["lr"] * max(1, rows / columns) ** 0.5)

    def _orthogonal(self, wide: Tensor) -> Tensor:
        x = (wide / (wide.norm(dim=(1, 2), keepdim=True) + 1e-12)).to(self._precision)
        for _ in range(4):
            gram = x @ x.mT
            polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
            x = torch.baddbmm(x, polynomial, x, beta=3.4445)
        return x
