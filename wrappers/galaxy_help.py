"""The help under a Galaxy form, in reStructuredText."""

from collections.abc import Iterator, Sequence
from textwrap import fill

from pasif_micro.interface.declaration import Input, Output, Tool
from wrappers import engine_view as view

_TRAINING_STEP = (
    "This is one step of training. **model-train** runs all of the steps in one job, and the "
    "workflow *Train a model from an annotation* runs them one by one."
)
_SUITE = (
    "PASIF predicts protein-coding genes and their alternatively spliced isoforms in any "
    "eukaryote, from the DNA and any RNA-seq or proteins. To annotate a genome, run "
    "**isoform-search**, look at the result with **isoform-report**, and hand it on with "
    "**gff-export**."
)
_TRAINING_STEPS = (
    *("gff-culler", "corpus-split", "bssm-train", "imm-train", "net-train", "graph-fit"),
    *("decoy-make", "featurize", "perceptron-fit", "model-pack"),
)
_ADVICE = dict.fromkeys(_TRAINING_STEPS, (_TRAINING_STEP,)) | {
    "isoform-search": (
        "Keep the adapted model, unless your species is a bundled one or you have trained a model "
        "on its known genes. Give the whole genome, since adapting learns from it.",
        "If you search more than once with large BAM files, reduce them with **evidence-collect** "
        "first.",
        "Each mRNA is tagged ``primary`` or ``alternative``. An alternative lists its ``events``, "
        "such as ``retained_intron`` or ``skipped_exon``, and has ``nmd_target=true`` if its early "
        "stop codon should trigger nonsense-mediated decay.",
        "Alternatives are much harder to predict than primary isoforms. Treat them as candidates, "
        "and sort them by their probability.",
        "For a large genome, the workflow *Annotate a genome* spreads the search over many jobs "
        "and gives the same result.",
    ),
    "model-train": (
        "The genome and the known genes must come from the same assembly. To use the result, "
        "open **isoform-search** and choose *A model from your history*.",
    ),
    "evaluate": (
        "Precision is the share of predictions that are in the reference, and recall is the share "
        "of the reference that was predicted. For a fair figure, use genes that the model was not "
        "trained on.",
    ),
    "isoform-report": (
        "Galaxy shows an HTML page as source text, or without its drawings, unless an "
        "administrator has allowed the tool. In that case, download the dataset and open it in "
        "your browser.",
    ),
}


def help_lines(tool: Tool) -> Iterator[str]:
    inputs = [parameter for parameter in view.settings(tool) if isinstance(parameter, Input)]
    parts = {
        "What it does": view.description(tool),
        "Inputs": _bullets(inputs),
        "Outputs": _bullets(view.outputs(tool)),
        "Good to know": _ADVICE.get(tool.name, ()),
        "About the suite": [_SUITE],
    }
    for heading, paragraphs in parts.items():
        if paragraphs:
            yield from (f"**{heading}**", "")
        for paragraph in paragraphs:
            hanging = "  " * paragraph.startswith("- ")
            yield fill(paragraph, 96, subsequent_indent=hanging, break_on_hyphens=False) + "\n"


def _bullets(files: Sequence[Input | Output]) -> list[str]:
    return [f"- *{file.label}* ({_kind(file)}). {file.help}".strip() for file in files]


def _kind(file: Input | Output) -> str:
    if isinstance(file, Input):
        return file.format.label + ", optional" * (not view.is_required(file))
    formats = " or ".join(format.label for format in file.formats.values()) or file.format.label
    return formats + ", on request" * view.is_extra(file)
