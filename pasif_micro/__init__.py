"""Predict protein-coding genes and their alternatively spliced isoforms from DNA alone."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"
__all__ = [
    "Gene",
    "Model",
    "PasifError",
    "Transcript",
    "adapt",
    "add_isoforms",
    "annotate",
    "export_genes",
    "predict",
    "score_sites",
    "self_train",
    "train",
]

if TYPE_CHECKING:
    from pasif_micro.api import adapt, add_isoforms, annotate, predict
    from pasif_micro.errors import PasifError
    from pasif_micro.export.exporting import export_genes
    from pasif_micro.genes import Gene, Transcript
    from pasif_micro.model.model import Model
    from pasif_micro.prediction.splice_sites import score_sites
    from pasif_micro.training.chain import train
    from pasif_micro.training.self_training import self_train

_HOMES = {
    "Gene": "genes",
    "Transcript": "genes",
    "Model": "model.model",
    "PasifError": "errors",
    "adapt": "api",
    "add_isoforms": "api",
    "annotate": "api",
    "export_genes": "export.exporting",
    "predict": "api",
    "score_sites": "prediction.splice_sites",
    "self_train": "training.self_training",
    "train": "training.chain",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `--help` does not wait for NumPy."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
