"""Imports run one way, so that a prediction can be read without meeting training code."""

import ast
from graphlib import TopologicalSorter

from support import ROOT

# Each imports only from those before it.
LAYERS = [
    *("errors", "species", "kinds", "compiled", "running", "genes", "events", "dna", "perceptron"),
    *(
        "formats",
        "annotation",
        "sensors",
        "evidence",
        "graph",
        "utrs",
        "isoforms",
        "hill_climbing",
        "svm",
    ),
    *("model", "prediction", "adaptation", "evaluation", "export", "api", "training"),
    *("interface", "tools"),
]


def modules():
    found = {
        path.relative_to(ROOT / "pasif_micro"): path for path in ROOT.glob("pasif_micro/**/*.py")
    }
    found |= {path.relative_to(ROOT): path for path in ROOT.glob("tools/*.py")}
    return {
        ".".join(name.with_suffix("").parts).removesuffix(".__init__"): path
        for name, path in found.items()
        if str(name) != "__init__.py"
    }


def imports():
    """Every import of the project's own modules, those inside functions too."""
    known = modules()

    def imported(path):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("pasif_micro"):
                package = node.module.removeprefix("pasif_micro").lstrip(".")
                for alias in node.names:
                    inner = f"{package}.{alias.name}".lstrip(".")
                    if alias.name != "__version__":
                        yield inner if inner in known else package or "api"

    return {name: set(imported(path)) for name, path in known.items()}


def test_each_layer_imports_only_from_those_below():
    def level(module):
        return LAYERS.index(module.split(".")[0])

    upwards = [(a, b) for a, used in imports().items() for b in used if level(b) > level(a)]
    assert upwards == []


def test_no_modules_import_each_other():
    graph = imports()
    assert set(TopologicalSorter(graph).static_order()) == set(graph)
