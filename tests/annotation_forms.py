"""Random genes, and the many legal ways to write them down."""

from dataclasses import dataclass
from itertools import pairwise, product
from urllib.parse import quote

from Bio.Seq import translate
from support import random_dna, reverse_complement

STOPS = ["TAA", "TAG", "TGA"]
SENSE = [codon for codon in map("".join, product("ACGT", repeat=3)) if codon not in STOPS]
NOTES = ["plain", "a; b", "x=1,y=2", "50% #1", "a, b", "5'->3'", "caf\u00e9 & co", "%41"]
TYPES = [
    {},
    {"transcript": "mRNA"},
    {"transcript": "prediction"},
    {"gene": "SO:0000704", "transcript": "SO:0000234", "exon": "SO:0000147", "CDS": "SO:0000316"},
]


@dataclass
class Model:
    """Positions are those of single bases, counted from 1 and listed from 5' to 3'."""

    seqid: str
    strand: str
    exonic: list
    coding: list  # with the stop codon
    phase: int
    protein: str


def runs(positions):
    """Each run of neighbouring positions, as its lowest and its highest."""
    cuts = [0, *(n + 1 for n, (a, b) in enumerate(pairwise(positions)) if abs(a - b) > 1), None]
    return [(min(positions[a:b]), max(positions[a:b])) for a, b in pairwise(cuts) if positions]


def random_gene(random, seqid, offset):
    """Its DNA, and one or two isoforms. Introns may split the start and stop codons."""
    phase = int(random.choice([0, 0, 0, 1, 2]))
    codons = ["ATG", *random.choice(SENSE, random.integers(60, 120)), random.choice(STOPS)]
    codons[20] = "ATG"
    leader, cds = ("", "C" * phase) if phase else (random_dna(random, 30), "")
    cds += "".join(codons)
    mrna, first, last = leader + cds + random_dna(random, 30), len(leader), len(leader + cds)
    sites = [15, first + 1, first + 40, first + 101, last - 30, last - 2, last + 12]
    cuts = sorted(set(random.choice(sites, random.integers(4)).tolist()))
    dna, exonic = random_dna(random, 200), []
    for start, end in pairwise([0, *cuts, len(mrna)]):
        dna += f"GTAAGT{random_dna(random, 60)}TTGCAG" * bool(start)
        exonic += range(len(dna), len(dna) + end - start)
        dna += mrna[start:end]
    dna += random_dna(random, 200)
    strand = random.choice(["+", "-"])
    exonic = [offset + (at + 1 if strand == "+" else len(dna) - at) for at in exonic]
    starts = [(first, phase), (first + phase + 60, 0)][: random.integers(1, 3)]
    models = [
        Model(seqid, strand, exonic, exonic[at:last], skip, translate(mrna[at + skip : last - 3]))
        for at, skip in starts
    ]
    return dna if strand == "+" else reverse_complement(dna), models


class Form:
    """One program's habits."""

    def __init__(self, random):
        def pick(*choices):
            return choices[random.integers(len(choices))]

        self.pick, self.random = pick, random
        self.is_gtf = pick(True, False)
        self.levels = pick(*[("gene", "transcript")] * 2, ("transcript",), ("gene",), ())
        self.has_exons = pick(True, True, False)
        self.stop = pick("inside", "own row", "nowhere" if self.has_exons else "own row")
        self.has_phases = pick(True, True, False)
        self.types = pick(*TYPES)
        self.prefix = pick("", "", "file_1_") if len(self.levels) == 2 else ""
        self.cds_ids = pick("none", "shared", "each")
        self.transcript_suffix = pick(".t", ".t", "")
        self.order = pick("nested", "by start", "reversed", "shuffled")
        self.comment = pick("", "", ' # say "so', "\t#note") if self.is_gtf else ""

    @property
    def groups_isoforms(self):
        """GFF3 with neither level has no place for a gene's id."""
        return self.is_gtf or bool(self.levels)

    def text(self, genes, stem):
        lines = [line for n, gene in enumerate(genes, 1) for line in self._gene(f"{stem}{n}", gene)]
        if self.order == "by start":
            lines.sort(key=lambda line: int(line.split("\t")[3]))
        elif self.order != "nested":
            lines = lines[::-1] if self.order == "reversed" else self.random.permutation(lines)
        if self.is_gtf:
            return "".join(["#!genome-build test\n", *lines])
        tail = self.pick("", "##FASTA\n>protein\nMKV\n")
        return "".join(["##gff-version 3\n# a comment\n", *lines, "###\n", tail])

    def _line(self, model, kind, span, links, phase="."):
        attributes = links | {"note": self.pick(*NOTES)}
        if self.is_gtf:
            text = " ".join(f'{key} "{value}";' for key, value in attributes.items())
        else:
            text = ";".join(f"{key}={quote(value, ' #')}" for key, value in attributes.items())
        columns = [model.seqid, "x", self.types.get(kind, kind), *span, "0.5", model.strand, phase]
        return "\t".join(map(str, [*columns, text + self.comment])) + "\n"

    def _gene(self, gene, models):
        span = min(models[0].exonic), max(models[0].exonic)
        if "gene" in self.levels:
            yield self._line(models[0], "gene", span, {"gene_id" if self.is_gtf else "ID": gene})
        for number, model in enumerate(models, 1):
            shares_id = len(models) == 1 and not self.transcript_suffix and self.levels != ("gene",)
            name = gene if shares_id and "gene" in self.levels else f"{gene}.t{number}"
            prefix = self.prefix if self.types.get("transcript") != "prediction" else ""
            own, parts = {"ID": name, "Parent": gene}, {"Parent": prefix + name}
            if self.is_gtf:
                own = {"gene_id": gene, "transcript_id": name}
                parts = {key: prefix + value for key, value in own.items()}
            if "transcript" in self.levels:
                extent = model.exonic if self.has_exons else self._stated(model)
                yield self._line(model, "transcript", (min(extent), max(extent)), own)
            elif self.levels and not self.is_gtf:
                parts = {"Parent": gene}
            yield from self._parts(model, name, parts)

    def _stated(self, model):
        return model.coding[: -3 if self.stop == "nowhere" else None]

    def _parts(self, model, name, links):
        for span in runs(model.exonic) if self.has_exons else ():
            yield self._line(model, "exon", span, links)
        phase, coding = model.phase, model.coding[: None if self.stop == "inside" else -3]
        for number, span in enumerate(runs(coding)):
            own = {"shared": {"ID": f"{name}.cds"}, "each": {"ID": f"{name}.cds{number}"}}
            style = "shared" if self.levels == ("gene",) else self.cds_ids
            ids = {} if self.is_gtf else own.get(style, {})
            yield self._line(model, "CDS", span, ids | links, phase if self.has_phases else ".")
            phase = (phase - (span[1] - span[0] + 1)) % 3
        for span in runs(model.coding[-3:]) if self.stop == "own row" else ():
            yield self._line(model, "stop_codon", span, links)
