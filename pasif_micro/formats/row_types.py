"""What the third column of GFF3 and GTF says. A row's *kind* is its type in one spelling."""

from functools import lru_cache

CDS, EXON, START, STOP = "cds", "exon", "start_codon", "stop_codon"
UTR5, UTR3, UTR = "five_prime_utr", "three_prime_utr", "utr"
ALIGNMENT, MATCH_PART = "cdna_match", "match_part"
INTRON, PROTEIN, SELENOCYSTEINE = "intron", "polypeptide", "selenocysteine"

UTRS = frozenset({UTR5, UTR3, UTR})
EXONIC = frozenset({EXON, ALIGNMENT})
STRUCTURAL = EXONIC | {CDS}  # a row with one of these among its children is a transcript
PARTS = STRUCTURAL | UTRS | {START, STOP, INTRON, SELENOCYSTEINE, MATCH_PART}

# Other names, and Sequence Ontology accessions.
_SYNONYMS = {
    CDS: "so:0000316 cds_predicted",
    EXON: "so:0000147 so:0000195 so:0000198 coding_exon noncoding_exon",
    START: "so:0000318",
    STOP: "so:0000319",
    UTR5: "so:0000204 5utr 5'-utr 5'utr",
    UTR3: "so:0000205 3utr 3'-utr 3'utr",
    UTR: "so:0000203",
    ALIGNMENT: "so:0000689 so:0000668 est_match",
    MATCH_PART: "so:0000039",
    INTRON: "so:0000188",
    PROTEIN: "so:0000104 protein",
    SELENOCYSTEINE: "so:0000885 stop_codon_redefined_as_selenocysteine",
    "gene": "so:0000704 so:0001217 so:0001263",
    "mrna": "so:0000234",
    "transcript": "so:0000673 so:0000185",
    "ncrna": "so:0000655 so:0000252 so:0000253 so:0000274 so:0000275 so:0000276 so:0001877",
    "pseudogene": "so:0000336",
    "pseudogenic_transcript": "so:0000516",
    "transposable_element_gene": "so:0000111",
}
_KINDS = {name: kind for kind, names in _SYNONYMS.items() for name in names.split()}


@lru_cache(maxsize=1024)
def kind_of(type_: str) -> str:
    return _KINDS.get(type_.lower(), type_.lower())


def is_gene(kind: str) -> bool:
    return kind.endswith("gene")


def is_transcript(kind: str) -> bool:
    return kind.endswith(("transcript", "rna", "transcript_variant"))


def makes_no_protein(kind: str) -> bool:
    """Some files give CDS rows even to these."""
    return kind == "uorf" or (kind.endswith("rna") and not kind.endswith("mrna") and kind != "rna")
