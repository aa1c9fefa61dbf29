"""A later release may add to the network and the graph without harming older model files."""

from dataclasses import replace

import numpy as np
import pytest
from support import SMALL_GENES, SMALL_GENOME, attempt, refusal, run
from test_released_models import RELEASED, SEARCH, SENSITIVE

from pasif_micro import Model
from pasif_micro.graph import gene_terms
from pasif_micro.graph.edges import Edge
from pasif_micro.graph.terms import Term, by_kind
from pasif_micro.sensors.net import architecture, channels

NET = RELEASED / "net.pasif"
GENES = [SMALL_GENOME, SMALL_GENES]


def grow(patch):
    """Add a head, an input channel and a graph term, as a feature would."""

    def purines(codons, code, profile, out):
        out[0] = codons // 25 % 2 == 0

    def in_threes(graph, profile):
        return [Term("in_threes", graph.type, 1.0 * (graph.length % 3 == 0))]

    patch.setitem(architecture.BASE_HEADS, "promoter", ("core", "distal"))
    channels.CHANNELS.insert(0, channels.Channels(("purine",), purines))
    patch.setitem(gene_terms.TABLES, "in_threes", by_kind(Edge, 0.5, 1.0))
    patch.setattr(gene_terms, "TERMS", [*gene_terms.TERMS, (("in_threes",), in_threes)])


@pytest.fixture
def later_release(monkeypatch):
    """Call it to become that release, and call its result to return to this one."""
    usual = list(channels.CHANNELS)

    def undo():
        channels.CHANNELS[:] = usual
        monkeypatch.undo()

    yield lambda: grow(monkeypatch) or undo
    undo()


def test_old_files_give_the_same_genes_in_a_grown_release(later_release):
    commands = [
        [*SEARCH, *SENSITIVE, "--model", path] for path in (NET, RELEASED / "classic.pasif")
    ]
    before = [run(*command) for command in commands]
    later_release()
    assert [run(*command) for command in commands] == before


def test_a_grown_release_trains_an_old_file_and_this_one_asks_for_an_upgrade(
    later_release, tmp_path
):
    pytest.importorskip("torch")
    net, graph, model = (tmp_path / name for name in ("net", "graph", "model"))
    undo = later_release()
    trained = attempt("net-train", *GENES, "--from-model", NET, "--steps", 2, "-o", net)
    assert trained.exit_code == 0 and "random" not in trained.stderr
    old, new = (Model.load(path).part("net") for path in (NET, net))
    assert new.rows["input.numbers"][:3] == ["purine", "stop_before", "stop_after"]
    assert np.abs(new.arrays["input.numbers"][1:3] - old.arrays["input.numbers"]).max() < 0.01
    assert 0 < np.abs(new.arrays["input.numbers"][0]).max() < 0.01
    assert new.rows["promoter.output"] == ["core", "distal"]
    run("graph-fit", *GENES, "--part", net, "-o", graph)
    run("model-pack", net, graph, "-o", model)
    assert "\tCDS\t" in run(*SEARCH, "--model", model)
    undo()
    assert "promoter" in refusal(*SEARCH, "--model", model)


def with_term(part):
    return replace(part, arrays={**part.arrays, "genes.new": np.zeros(1)})


def with_row(name):
    return lambda part: replace(part, rows={**part.rows, name: ["new", *part.rows[name][1:]]})


def with_setting(key, change):
    return lambda part: replace(part, settings={**part.settings, key: change(part.settings[key])})


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("graph", with_term),
        ("graph", with_row("genes.length")),
        ("net", with_row("input.numbers")),
        ("net", with_row("donor.output")),
        ("net", with_setting("shape", lambda shape: shape | {"new": 1})),
        ("ranker", with_setting("features", lambda features: ["new", *features[1:]])),
        ("new", lambda _: Model.load(NET).part("objective")),
    ],
)
def test_what_this_release_does_not_know_is_refused(name, change, tmp_path):
    parts = Model.load(NET).parts
    Model(parts | {name: change(parts.get(name))}).save(tmp_path / "model")
    message = refusal(*SEARCH, "--model", tmp_path / "model")
    assert "new'" in message and message.endswith("upgrade pasif-micro")


def test_another_form_of_a_network_stays_tied_to_its_graph(tmp_path):
    model = Model.load(NET)
    net = model.part("net")
    coarse = {name: np.round(array * 64) / 64 for name, array in net.arrays.items()}
    Model(model.parts | {"net": net.in_another_form(arrays=coarse)}).save(tmp_path / "coarse")
    assert "\tCDS\t" in run(*SEARCH, "--model", tmp_path / "coarse")
    Model(model.parts | {"net": replace(net, derived_from=None)}).save(tmp_path / "other")
    assert "another net" in refusal(*SEARCH, "--model", tmp_path / "other")


def test_fine_tuning_names_new_layers_and_refuses_those_that_do_not_fit(tmp_path):
    pytest.importorskip("torch")
    net = Model.load(NET).part("net")
    command = ["net-train", *GENES, "--steps", 1, "-o", tmp_path / "out", "--from-model"]
    lacking = {name: array for name, array in net.arrays.items() if name != "base0"}
    Model({"net": replace(net, arrays=lacking)}).save(tmp_path / "lacking")
    assert "start at random: base0" in attempt(*command, tmp_path / "lacking").stderr
    Model({"net": replace(net, arrays=lacking | {"base0": np.ones((2, 2))})}).save(tmp_path / "odd")
    assert "layer base0" in refusal(*command, tmp_path / "odd")
