"""The workflows."""

from dataclasses import replace

from pasif_micro.interface.declaration import Parameter, Tool
from pasif_micro.tools import all_tools
from wrappers import cases
from wrappers import engine_view as view
from wrappers.case_model import Value
from wrappers.workflow_model import Step, Workflow

_TOOLS: dict[str, Tool] = {tool.name: tool for tool in all_tools()}


def _step(
    name: str,
    tool: str,
    purpose: str,
    settings: dict[str, Value] | None = None,
    /,
    scatter: str | None = None,
    only_if: str | None = None,
    **links: str | list[str],
) -> Step:
    return Step(name, _TOOLS[tool], purpose, links, settings or {}, scatter, only_if)


def _input(tool: str, keyword: str, /, **changes: str | bool) -> Parameter:
    """A workflow input that is like a tool's."""
    return replace(view.setting(_TOOLS[tool], keyword), **changes)  # type: ignore[arg-type]


_GENOME = _input("isoform-search", "genome")
_SEED = _input("model-train", "seed")
_PRESET = _input("isoform-search", "preset")
_TITLE = _input("isoform-report", "title")

# These give the steps "collect" and "adapt", whose outputs every search takes.
_PREPARING_INPUTS = (
    _input("isoform-search", "evidence"),
    _input(
        "model-adapt",
        "start_from",
        name="species",
        label="Bundled model",
        help="The general one is adapted to the genome; one for a species is used as it is.",
        advanced=False,
    ),
    _input(
        "isoform-search",
        "model",
        help="It takes the place of the bundled one. One that was trained on several genomes is "
        "adapted first.",
    ),
    _input("model-adapt", "genetic_code"),
)
_PREPARING = (
    _step(
        "collect",
        "evidence-collect",
        "Read the evidence, if there is any",
        only_if="files",
        genome="genome",
        files="evidence",
    ),
    _step(
        "adapt",
        "model-adapt",
        "Make a model for the genome",
        genome="genome",
        evidence="collect/output",
        start_from="species",
        from_model="model",
        genetic_code="genetic_code",
    ),
)

# These follow a step named "cull".
_CLASSIC_TRAINING = (
    _step("split", "corpus-split", "Hold out validation genes", genes="cull/output", seed="seed"),
    _step(
        "bssm",
        "bssm-train",
        "Train the splice site sensors",
        genome="genome",
        genes="split/output",
        seed="seed",
    ),
    _step("imm", "imm-train", "Train the coding sensor", genome="genome", genes="split/output"),
    _step(
        "decoys",
        "decoy-make",
        "Make false structures",
        genome="genome",
        genes="split/validation",
        seed="seed",
    ),
    _step(
        "features",
        "featurize",
        "Describe the genes and the decoys",
        genome="genome",
        genes="split/validation",
        decoys="decoys/output",
        part=["bssm/output", "imm/output"],
    ),
    _step(
        "objective",
        "perceptron-fit",
        "Fit the objective of hill-climbing",
        tables=["features/output"],
        seed="seed",
    ),
)

_PAPER = Workflow(
    name="paper-route",
    title="The PASIF paper's route, from EST alignments to isoforms",
    description="Selects training genes from spliced EST alignments, trains the Markov sensors and "
    "the perceptron, hill-climbs at the given loci, and measures the result against a reference.",
    inputs=(
        _input("gthxml-culler", "xml"),
        _GENOME,
        _input("isoform-search", "loci", required=True, help="Short regions, each with one gene."),
        _input("evaluate", "reference", help="The known genes of those loci."),
        _SEED,
    ),
    steps=(
        _step("cull", "gthxml-culler", "Select training genes", xml="xml", genome="genome"),
        *_CLASSIC_TRAINING,
        _step(
            "pack",
            "model-pack",
            "Join the parts",
            parts=["bssm/output", "imm/output", "objective/output"],
        ),
        _step(
            "search",
            "isoform-search",
            "Hill-climb at each locus",
            {"strategy": "hill-climb"},
            genome="genome",
            model="pack/output",
            loci="loci",
            seed="seed",
        ),
        _step(
            "measure",
            "evaluate",
            "Compare with the reference",
            predicted="search/output",
            reference="reference",
            genome="genome",
        ),
    ),
    outputs={
        "trained_model": "pack/output",
        "cross_validation": "objective/report",
        "isoforms": "search/output",
        "accuracy": "measure/output",
    },
    case=cases.PAPER_ROUTE,
)

_SENSORS = ["net/output", "bssm/output", "imm/output"]
TRAINING = Workflow(
    name="train-model",
    title="Train a model from an annotation",
    description="Runs each step of model-train as a job of its own, and gives the same model. Then "
    "predicts the genes of other sequences, and measures them against their annotation.",
    inputs=(
        _GENOME,
        _input("model-train", "annotation"),
        replace(_GENOME, name="test-genome", label="Test sequences", help="Not those trained on."),
        _input(
            "evaluate", "reference", name="test-annotation", label="Genes of the test sequences"
        ),
        _input("model-train", "genetic_code"),
        _input("model-train", "start_from"),
        _input("model-train", "junctions"),
        _input("model-train", "steps", name="training-steps"),
        _SEED,
    ),
    steps=(
        _step(
            "cull",
            "gff-culler",
            "Select training genes",
            genome="genome",
            annotation="annotation",
            genetic_code="genetic_code",
        ),
        *_CLASSIC_TRAINING,
        _step(
            "net",
            "net-train",
            "Train the network",
            genome="genome",
            genes="split/output",
            validation="split/validation",
            start_from="start_from",
            junctions="junctions",
            steps="training_steps",
            seed="seed",
        ),
        _step(
            "graph",
            "graph-fit",
            "Fit the splice graph",
            genome="genome",
            genes="split/validation",
            part=_SENSORS,
        ),
        _step(
            "candidates",
            "featurize",
            "Describe the candidate isoforms",
            {"candidates": True},
            genome="genome",
            genes="split/validation",
            part=[*_SENSORS, "graph/output"],
        ),
        _step(
            "ranker", "perceptron-fit", "Fit the ranker", tables=["candidates/output"], seed="seed"
        ),
        _step(
            "pack",
            "model-pack",
            "Join the parts",
            parts=[*_SENSORS, "graph/output", "ranker/output", "objective/output"],
        ),
        _step(
            "search",
            "isoform-search",
            "Predict the test sequences' genes",
            genome="test_genome",
            model="pack/output",
        ),
        _step(
            "measure",
            "evaluate",
            "Compare with their annotation",
            predicted="search/output",
            reference="test_annotation",
            genome="test_genome",
            genetic_code="genetic_code",
        ),
    ),
    outputs={
        "trained_model": "pack/output",
        "culling_report": "cull/report",
        "test_genes": "search/output",
        "accuracy": "measure/output",
    },
    case=cases.TRAIN_MODEL,
)


_ANNOTATE_GENOME = Workflow(
    name="annotate-genome",
    title="Annotate a genome",
    description="Reads any evidence once, adapts the general model to the genome, searches each "
    "range of it in a job of its own, joins the genes, draws them, and writes one protein for "
    "each. The genes are exactly those of one isoform-search.",
    inputs=(
        _GENOME,
        *_PREPARING_INPUTS,
        _PRESET,
        _input("genome-split", "pieces"),
        _input("isoform-search", "id_prefix"),
        _TITLE,
    ),
    steps=(
        *_PREPARING,
        _step("split", "genome-split", "Divide the genome", genome="genome", pieces="pieces"),
        _step(
            "search",
            "isoform-search",
            "Search each range",
            scatter="ranges",
            genome="genome",
            model="adapt/output",
            evidence="collect/output",
            ranges="split/output",
            preset="preset",
            id_prefix="id_prefix",
        ),
        _step("merge", "gff-merge", "Join the genes", pieces="search/output", genome="genome"),
        _step("draw", "isoform-report", "Draw them", predicted="merge/output", title="title"),
        _step(
            "export",
            "gff-export",
            "Write one protein a gene",
            {"primary_sequences": True},
            genome="genome",
            genes="merge/output",
        ),
    ),
    outputs={"genes": "merge/output", "proteins": "export/proteins", "report": "draw/output"},
    case=cases.ANNOTATE_WITH_READS,
)

_ADD_ISOFORMS = Workflow(
    name="add-isoforms",
    title="Add isoforms to an annotation",
    description="Adds likely alternative isoforms to the genes of an annotation, and draws them. "
    "Every given row is kept, and no new gene appears.",
    inputs=(
        _GENOME,
        _input("isoform-search", "annotation", required=True),
        *_PREPARING_INPUTS,
        _PRESET,
        _TITLE,
    ),
    steps=(
        *_PREPARING,
        _step(
            "search",
            "isoform-search",
            "Add isoforms",
            genome="genome",
            model="adapt/output",
            evidence="collect/output",
            annotation="annotation",
            preset="preset",
        ),
        _step("draw", "isoform-report", "Draw them", predicted="search/output", title="title"),
    ),
    outputs={"genes": "search/output", "proteins": "search/proteins", "report": "draw/output"},
    case=cases.ADD_WITH_OWN_MODEL,
)

_ALIGNMENT_SITES = Workflow(
    name="alignment-splice-sites",
    title="Find splice sites in a multiple alignment",
    description="Trains SVMs on the known splice sites of one alignment, and scores every GT and "
    "AG of another alignment of the same genomes.",
    inputs=(
        _input("msa-featurize", "alignment", label="Alignment to train on"),
        _input("msa-featurize", "reference"),
        _input("msa-featurize", "annotation"),
        _input("svm-score", "alignment", name="target", label="Alignment to score"),
        _input("svm-score", "min_probability"),
        _SEED,
    ),
    steps=(
        _step(
            "windows",
            "msa-featurize",
            "Cut labelled windows",
            alignment="alignment",
            reference="reference",
            annotation="annotation",
            seed="seed",
        ),
        _step("train", "svm-train", "Train the SVMs", windows="windows/output", seed="seed"),
        _step(
            "score",
            "svm-score",
            "Score the sites",
            alignment="target",
            reference="reference",
            model="train/output",
            min_probability="min_probability",
        ),
    ),
    outputs={"trained_model": "train/output", "accuracy": "train/report", "sites": "score/output"},
    case=cases.ALIGNMENT_SITES,
)

WORKFLOWS = (_PAPER, TRAINING, _ANNOTATE_GENOME, _ADD_ISOFORMS, _ALIGNMENT_SITES)
