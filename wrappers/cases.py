"""The test cases. They assert what any good model finds, since bundled models are retrained."""

from dataclasses import replace

from wrappers.case_model import Case

_GENOME, _ANNOTATION = "arabidopsis-100kb.fa", "arabidopsis-100kb.gff3"
_SMALL = {"genome": _GENOME, "genes": "derived/culled.gff3"}
_TRAINABLE = {"genome": "arabidopsis.fa.gz", "annotation": "arabidopsis.gff3.gz"}
_SENSORS = ["derived/bssm.pasif", "derived/imm.pasif"]
_OWN_MODEL = "derived/classic.pasif"
_READS = ["evidence/hisat2.bam", "evidence/minimap2.bam"]
_FLY = {"xml": "fly-est400.xml.gz", "genome": "fly-genome.fa.gz"}
_ALIGNMENT = {"alignment": "zymoseptoria.maf.gz", "reference": "Ztritici_IPO323"}
_KNOWN_SITES = _ALIGNMENT | {"annotation": "zymoseptoria.gff3.gz"}

# These are of the annotated gene AT1G01090.
_GIVEN_EXON = r"\tCDS\t47705\t47982\t"
_GIVEN_PROTEIN = r"\nMATAFAPTKLTATVPLHGSH"
_GIVEN_GENE = r"\tgene\t47234\t49304\t.*ID=AT1G01090"

_CDS = r"\tpasif\tCDS\t{}\t"
_ANY_CDS = _CDS.format(r"\d+")
_PROTEIN = r">pasif_Chr1_\S+\nM[A-Z]{30}"
_SUPPORTED = r"intron_reads=[1-9]"
_ADDED = r"Parent=AT1G\d+;.*tag=alternative.*events="
_SITE = r"\t\d+\t\d+\t\S+\t\d+\t[+-]\t[01]\.\d+"
_FOLDS = [r"\bfold\t", r"\ball\t"]


def _parts(*names: str) -> list[str]:
    """A model file's header names each array after its part."""
    return [f'"{name}/' for name in names]


def _f1(level: str, least_tens: int) -> str:
    return rf"\n{level}\t[\d.]+\t[\d.]+\t([{least_tens}-9]\d|100)\."


TOOL_CASES = {
    "bssm-train": [
        Case(
            "Trains site models, and exports them",
            _SMALL,
            {"output": _parts("bssm"), "gth_output": ["gt_donor_model", "ag_acceptor_model"]},
        )
    ],
    "corpus-split": [
        Case(
            "Holds out one fold",
            {"genes": "derived/culled.gff3", "folds": 2},
            {name: ["trusted_for_training", r"ID=AT1G\d+"] for name in ("output", "validation")},
        )
    ],
    "decoy-make": [Case("Makes a decoy of a gene", _SMALL, {"output": ["decoy_of=AT1G01010"]})],
    "evaluate": [
        Case(
            "Finds that culling loses nothing",
            {"predicted": "derived/culled.gff3", "reference": _ANNOTATION, "format": "json"},
            {"output": [r'"transcript": \{\s+"precision": 100\.0,\s+"recall": 100\.0']},
        ),
        Case(
            "Refuses files of two assemblies",
            {"predicted": "derived/culled.gff3", "reference": "zymoseptoria.gff3.gz"},
            error="use files from one assembly",
        ),
    ],
    "evidence-collect": [
        Case(
            "Counts short and long reads",
            {"genome": _GENOME, "files": _READS},
            {"output": [r"\t3914\t3995\t\+\tintron\t\d+\t", r"\tread_chain\t.*\t3914-3995,"]},
        ),
        Case(
            "Refuses the reads of another genome",
            {"genome": "human.fa.gz", "files": ["evidence/hisat2.bam"]},
            error="use files from one assembly",
        ),
    ],
    "featurize": [
        Case(
            "Describes genes and decoys",
            _SMALL | {"part": _SENSORS, "decoys": "derived/decoys.gff3"},
            {"output": [r"\tcoding\tzeta", *(rf"AT1G01010\tstructure\t{n}\t" for n in "01")]},
        )
    ],
    "genome-split": [
        Case(
            "Cuts a chromosome in three",
            {"genome": _GENOME, "pieces": 3},
            {"output": [r"^#!piece 1 of 3 .*\nChr1\t0\t34100\n$"]},
            built_in_genome=True,
        )
    ],
    "gff-culler": [
        Case(
            "Keeps every sound gene",
            {"genome": _GENOME, "annotation": _ANNOTATION},
            {"output": [_GIVEN_EXON], "proteins": [_GIVEN_PROTEIN], "report": [r"\b25\t67\b"]},
        )
    ],
    "gff-export": [
        Case(
            "Numbers the genes, and writes their sequences",
            {"genome": _GENOME, "genes": _ANNOTATION, "locus_tag": "ABC", "format": "ncbi"},
            {
                "output": [_GIVEN_EXON, r"\tgene\t3631\t5899\t.*locus_tag=ABC_000001"],
                "proteins": [_GIVEN_PROTEIN],
                "transcripts": [r"^>ABC_000001\.t1\nAAATTATTAGATATACC"],
                "id_table": [r"\tAT1G01010\tABC_000001"],
            },
        )
    ],
    "gff-merge": [
        Case(
            "Sorts pieces that come out of order",
            {"pieces": ["derived/piece2.gff3", "derived/piece1.gff3"]},
            {"output": [r"ID=pasif_Chr1_\d{4}f;[\s\S]+ID=pasif_Chr1_[6-9]\d{4}r;"]},
        ),
        Case(
            "Refuses to leave a piece out",
            {"pieces": ["derived/piece2.gff3"]},
            error="only 1 of the 2 pieces",
        ),
    ],
    "graph-fit": [
        Case(
            "Fits weights to the classic sensors, and to reads",
            {
                "genome": "arabidopsis.fa.gz",
                "genes": "derived/culled.gff3",
                "part": _SENSORS,
                "evidence": ["arabidopsis-100kb.introns.gff3"],
            },
            {"output": _parts("graph", "evidence")},
        )
    ],
    "gthxml-culler": [
        Case(
            "Applies the paper's cull",
            _FLY,
            {"output": [r"\tCDS\t36917\t37016\t"], "report": ["under 2 exons"]},
        )
    ],
    "imm-train": [Case("Trains the coding sensor", _SMALL, {"output": _parts("imm")})],
    "isoform-report": [
        Case(
            "Measures genes against a reference",
            {"predicted": "derived/piece1.gff3", "reference": _ANNOTATION, "title": "It's a test"},
            {"output": ["<h1>It&#39;s a test</h1>", "Accuracy against", r"pasif_Chr1_\d+f"]},
        )
    ],
    "isoform-search": [
        Case(
            "Finds genes with no model given",
            {"genome": _GENOME, "evidence": _READS},
            {"output": [_ANY_CDS, _SUPPORTED]},
        ),
        Case(
            "Finds genes with a bundled model",
            {"genome": _GENOME, "species": "arabidopsis", "preset": "sensitive", "no_utrs": True},
            {
                "output": [_ANY_CDS, "tag=primary", "tag=alternative", r"\A(?![\s\S]*_UTR\t)"],
                "proteins": [_PROTEIN],
                "cds": [r"\nATG[ACGT]{30}"],
            },
            built_in_genome=True,
        ),
        Case(
            "Writes GTF with a model of the user's",
            {"genome": _GENOME, "model": _OWN_MODEL, "format": "gtf", "min_probability": 0},
            {"output": [_ANY_CDS, r"\tstop_codon\t", 'transcript_id "pasif_Chr1_']},
        ),
    ],
    "model-adapt": [
        Case(
            "Learns a genome's profile",
            {"genome": "zymoseptoria.fa.gz"},
            {"output": _parts("net", "graph", "profile")},
        )
    ],
    "model-pack": [
        Case(
            "Joins two parts",
            {"parts": _SENSORS},
            {"output": _parts("bssm", "imm"), "summary": ['"bssm": ', '"provenance": ']},
        )
    ],
    "model-train": [
        Case(
            "Trains a classic model",
            _TRAINABLE | {"sensors": "classic"},
            {"output": _parts("imm", "graph", "ranker"), "report": [_f1("exon", 4)]},
        )
    ],
    "msa-featurize": [
        Case(
            "Cuts windows of two genomes",
            _KNOWN_SITES | {"genomes": "Spasserinii_P63"},
            {"output": [r"\tZtritici_IPO323\tSpasserinii_P63\n", r"\tdonor\t1\t\S+\t3\t...GT"]},
        )
    ],
    "net-train": [
        Case(
            "Takes a few steps from random weights",
            _SMALL
            | {"junctions": "arabidopsis-100kb.introns.gff3", "start_from": "none", "steps": 2},
            {"output": _parts("net")},
        )
    ],
    "perceptron-fit": [
        Case(
            "Tells genes from decoys",
            {"tables": ["derived/features.tsv"]},
            {"output": _parts("objective"), "report": _FOLDS},
        )
    ],
    "site-score": [
        Case(
            "Finds donors and acceptors",
            {"genome": _GENOME, "species": "arabidopsis", "min_probability": 0.2},
            {"output": [_SITE], "spsc": [rf"Chr1\t\d+\t\+\t{kind}\t" for kind in "DA"]},
        )
    ],
    "svm-score": [
        Case(
            "Scores an alignment",
            _ALIGNMENT | {"model": "derived/svm.pasif", "min_probability": 0.05},
            {"output": ["chr_3_2301011_2401389" + _SITE]},
        )
    ],
    "svm-train": [
        Case(
            "Trains on labelled windows",
            {"windows": "derived/windows.tsv"},
            {"output": _parts("svm"), "report": [r"\troc_area", r"\ndonor\t", r"\nacceptor\t"]},
        )
    ],
}

PAPER_ROUTE = Case(
    "Trains on fly ESTs, and climbs at five loci",
    _FLY | {"loci": "derived/fly-loci.bed", "reference": "derived/fly-genes.gff3.gz"},
    {
        "trained_model": _parts("bssm", "imm", "objective"),
        "cross_validation": _FOLDS,
        "isoforms": [r"chr2R_7M_8M\tpasif\tCDS\t"],
        "accuracy": [r"\nbase\t[1-9]"],
    },
)
TRAIN_MODEL = Case(
    "Tunes a bundled network for a few steps",
    _TRAINABLE
    | {"test_genome": _GENOME, "test_annotation": _ANNOTATION}
    | {"start_from": "arabidopsis", "training_steps": 2, "seed": 7},
    {
        "trained_model": _parts("net", "bssm", "imm", "graph", "ranker", "objective"),
        "culling_report": ["kept"],
        "test_genes": ["tag=primary"],
        "accuracy": [_f1("base", 5)],
    },
)
ANNOTATE_GENOME = Case(
    "Searches in two pieces",
    {"genome": _GENOME, "pieces": 2},
    {
        "genes": [_CDS.format(r"\d{4}"), _CDS.format(r"[6-9]\d{4}")],
        "proteins": [_PROTEIN],
        "report": [r"pasif_Chr1_\d+r"],
    },
)
ANNOTATE_WITH_READS = Case(
    "Searches in two pieces, with short and long reads",
    {**ANNOTATE_GENOME.inputs, "evidence": _READS},
    {**ANNOTATE_GENOME.outputs, "genes": [*ANNOTATE_GENOME.outputs["genes"], _SUPPORTED]},
)
_ANNOTATED = {"genome": _GENOME, "annotation": _ANNOTATION, "preset": "sensitive"}
ADD_ISOFORMS = Case(
    "Keeps the given genes, and adds to them",
    _ANNOTATED | {"species": "arabidopsis"},
    {"genes": [_GIVEN_GENE, _ADDED], "proteins": [_GIVEN_PROTEIN], "report": ["added to those"]},
)
ADD_WITH_OWN_MODEL = replace(ADD_ISOFORMS, inputs=_ANNOTATED | {"model": _OWN_MODEL})
ALIGNMENT_SITES = Case(
    "Trains on an alignment, and scores it",
    _KNOWN_SITES | {"target": "zymoseptoria.maf.gz", "min_probability": 0.05},
    {"trained_model": _parts("svm"), "accuracy": [r"\ndonor\t"], "sites": [_SITE]},
)
