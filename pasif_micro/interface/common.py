"""Parameters that several tools share."""

from pasif_micro.interface.declaration import (
    ANNOTATION,
    EVIDENCE,
    FASTA,
    MAF,
    MODEL,
    TSV,
    Choice,
    Input,
    Integer,
    Output,
    Text,
    Threads,
)
from pasif_micro.species import GENERAL, SPECIES

GENOME = Input("genome", "Genome", "It may be soft-masked or not.", format=FASTA, positional=True)
TRAINING_GENES = Input(
    "genes",
    "Training genes",
    "From gff-culler, gthxml-culler or corpus-split; any other annotation is culled first.",
    format=ANNOTATION,
    positional=True,
)
# It names other files, which an engine would neither stage nor be able to keep a user away from.
MANIFEST = Input(
    "manifest",
    "Several genomes",
    "A row for each, with its genes. It takes the place of the two arguments.",
    format=TSV,
    advanced=True,
    shell_only=True,
)
SEARCH_CODE = Integer(
    "genetic-code",
    "NCBI genetic code",
    "The default is the model's own; for the general model, the standard code, 1.",
    minimum=1,
    maximum=33,
)
MODEL_CHOICE = (
    Choice(
        "species",
        "Bundled model",
        "With no species and no model, the general model is adapted to the genome.",
        options=SPECIES,
    ),
    Input("model", "Trained model", "From model-adapt, model-train or model-pack.", format=MODEL),
    SEARCH_CODE,
)
SPECIES_OR_MODEL = ("species", "model")
PARTS = Input(
    "part",
    "Trained parts",
    "Repeat the option for each file.",
    format=MODEL,
    multiple=True,
    required=True,
)
ALIGNMENT = (
    Input(
        "alignment",
        "Whole-genome alignment",
        "Evidence from related genomes, for a network that is trained with it.",
        format=MAF,
        advanced=True,
    ),
    Text("reference", "This genome's name in the alignment", advanced=True),
)
EVIDENCE_FILES = Input(
    "evidence",
    "RNA-seq and protein evidence",
    "Aligned reads, junctions, hints, assembled transcripts, aligned proteins, or the table of "
    "evidence-collect. Repeat the option for each file.",
    format=EVIDENCE,
    multiple=True,
)
GENETIC_CODE = Integer(
    "genetic-code",
    "NCBI genetic code",
    "The default is the one that a culled file states, or else the standard code, 1.",
    minimum=1,
    maximum=33,
)
COMPLETENESS = Choice(
    "completeness",
    "Does the annotation hold nearly all genes",
    options={
        "auto": "decide from the genome",
        "complete": "yes, so all other DNA is intergenic",
        "incomplete": "no, so gene-like DNA is left out of training",
    },
    default="auto",
    advanced=True,
)
NET_OPTIONS = (
    Choice(
        "from",
        "Weights to start from",
        options={
            "auto": "the bundled model that fits best",
            "none": "random weights",
            **SPECIES,
            GENERAL: "Any eukaryote",
        },
        default="auto",
    ),
    Input(
        "from-model",
        "Model to train further",
        "It takes the place of --from.",
        format=MODEL,
        advanced=True,
    ),
    Input(
        "junctions",
        "RNA-seq introns",
        "Any RNA-seq file that evidence-collect takes, or its table. They teach the network which "
        "weak splice sites are used. The default is the RNA-seq in --evidence.",
        format=EVIDENCE,
        advanced=True,
    ),
    EVIDENCE_FILES,
    Integer(
        "steps",
        "Training steps",
        "By default they follow from the number of genes.",
        minimum=1,
        advanced=True,
    ),
)
SEED = Integer("seed", "Random seed", default=0, minimum=0, maximum=2**31 - 1, advanced=True)
THREADS = Threads()


def part_output(label: str) -> Output:
    return Output("output", label, format=MODEL)
