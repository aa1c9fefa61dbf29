"""Alignment signals for the network."""

import random
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from Bio.Seq import Seq
from support import DATA

from pasif_micro.dna import Stretch, encode
from pasif_micro.errors import FormatError, log
from pasif_micro.evidence.alignment import SIGNALS, AlignmentSignals
from pasif_micro.formats.fasta import read_genome

FASTA, MAF, GENES = (DATA / f"zymoseptoria.{ending}.gz" for ending in ("fa", "maf", "gff3"))
REFERENCE = "Ztritici_IPO323"


@pytest.fixture(scope="module")
def signals():
    return AlignmentSignals.read(MAF, REFERENCE)


@pytest.fixture(scope="module")
def contig():
    return next(iter(read_genome(FASTA).items()))


def from_rows(tmp_path, reference, others, genomes=None):
    path = tmp_path / "alignment.fa"
    records = [("ref.chr1", reference), *((f"g{n}", row) for n, row in enumerate(others))]
    path.write_text("".join(f">{name}\n{row}\n" for name, row in records))
    return AlignmentSignals.read(path, "ref", genomes)


def plain_signals(reference, other):
    """Each base's signals for one genome, straight from their definitions."""
    columns = [at for at, letter in enumerate(reference) if letter != "-"]
    ours, theirs = ("".join(row[at] for at in columns) for row in (reference, other))
    edges = [-1, *columns, len(reference)]
    inserted = [len(other[a + 1 : b].replace("-", "")) for a, b in pairwise(edges)]
    for at, (base, letter) in enumerate(zip(ours, theirs, strict=True)):
        codons = ours[at : at + 3], theirs[at : at + 3]
        changed = codons[0] != codons[1] and all(
            len(c) == 3 and set(c) <= set("ACGT") for c in codons
        )
        old, new = (str(Seq(codon).translate()) for codon in codons) if changed else "XX"
        gap = len(theirs) - len(theirs[:at].rstrip("-")) - len(theirs[at:].lstrip("-"))
        motifs = ("ATG", "GT", ("GT", "GC"), "AG", ("TAA", "TAG", "TGA"))
        beside = inserted[at : at + 2]
        yield {
            "aligned": letter in "ACGT",
            "mismatch": letter in "ACGT" and letter != base,
            "indel": letter == "-" or any(beside),
            "frameshift": gap % 3 and gap <= 30 if letter == "-" else any(n % 3 for n in beside),
            "synonymous": changed and old == new,
            "amino acid change": old != new,
            "stop gained": old != new == "*",
            "motif lost": changed
            and any(codons[0].startswith(m) and not codons[1].startswith(m) for m in motifs),
        }


@pytest.mark.parametrize("count", [1, 3, 6, 13])
def test_signals_follow_their_definitions_on_both_strands(tmp_path, count):
    draw = random.Random(count)

    def with_gaps(letters):
        for size in (1, 2, 3, 4, 29, 32):
            at = draw.randrange(len(letters) - size)
            letters[at : at + size] = "-" * size
        return "".join(letters)

    ancestor = draw.choices("ACGT", k=300)
    rows = [with_gaps(list(ancestor))] + [
        with_gaps([draw.choice("ACGTN") if draw.random() < 0.2 else base for base in ancestor])
        for _ in range(count)
    ]
    source = from_rows(tmp_path, rows[0], rows[1:], [f"g{n}" for n in range(count)])
    sequence = encode(rows[0].replace("-", ""))
    for strand in "+-":
        reference, *others = (
            r if strand == "+" else str(Seq(r).reverse_complement()) for r in rows
        )
        shown = [
            [[bool(base[name]) for name in SIGNALS] for base in plain_signals(reference, other)]
            for other in others
        ]
        groups = np.array_split(np.array(shown), min(count, 4))
        expected = np.hstack([np.ceil(3 * group.sum(axis=0) / len(group)) for group in groups])
        found = source(Stretch("chr1", sequence, strand, 0, len(sequence)))
        assert found.dtype == np.uint8 and found.tolist() == expected.tolist()


def test_genomes_are_ordered_from_near_to_far(signals):
    species = [name.split("_")[0] for name in signals.genomes]
    assert species == ["Ztritici"] * 2 + ["Zpseudotritici"] * 5 + ["Zardabiliae"] * 4 + [
        "Spasserinii"
    ]


@pytest.mark.parametrize("strand", "+-")
def test_evidence_does_not_depend_on_the_stretch_or_the_thread(signals, contig, strand):
    length = len(contig[1])
    whole = signals(Stretch(*contig, strand, 0, length + 3000))
    assert whole[:length].any(axis=0).all() and not whole[length:].any()
    starts = [0, length - 5, length + 5, *np.random.default_rng(0).integers(length, size=300)]
    stretches = [Stretch(*contig, strand, int(at), int(at) + at % 2000) for at in starts]
    with ThreadPoolExecutor(4) as pool:
        for stretch, part in zip(stretches, pool.map(signals, stretches), strict=True):
            assert np.array_equal(part, whole[stretch.start : stretch.end])


def test_a_models_order_of_genomes_is_kept(signals, contig):
    stretch = Stretch(*contig, "+", 0, 5000)
    again = AlignmentSignals.read(MAF, REFERENCE, signals.genomes[::-1])
    assert again.genomes == signals.genomes[::-1]
    by_group = again(stretch).reshape(5000, 4, len(SIGNALS))
    assert np.array_equal(by_group[:, ::-1].reshape(5000, -1), signals(stretch))


def test_genomes_that_do_not_fit(tmp_path):
    with pytest.raises(FormatError, match=r"lacks 'mm10' .* its genomes are 'g0', 'ref'"):
        from_rows(tmp_path, "ACGT", ["ACGT"], ["g0", "mm10"])
    with pytest.raises(FormatError, match="as a relative, not as --reference"):
        from_rows(tmp_path, "ACGT", ["ACGT"], ["ref"])
    with pytest.raises(FormatError, match="holds no genome but 'ref'"):
        from_rows(tmp_path, "ACGT", [])


def test_a_genome_that_does_not_fit(contig):
    signals, (seqid, sequence) = AlignmentSignals.read(MAF, REFERENCE), contig
    with pytest.raises(FormatError, match=r"do not match the genome's \('NC_1'\)"):
        signals(Stretch("NC_1", sequence, "+", 0, 100))
    with pytest.raises(FormatError, match="do not match the genome's"):
        signals.check_names(["chr1", "chr2"])
    with pytest.raises(FormatError, match=f"has {len(sequence)} bases here, and 500 in the genome"):
        signals(Stretch(seqid, sequence[:500], "+", 0, 100))
    with pytest.raises(FormatError, match="differ from the genome's"):
        signals(Stretch(seqid, np.roll(sequence, 1), "-", 0, 100))


def test_an_unaligned_contig_gets_no_evidence_and_one_warning(tmp_path, monkeypatch):
    warnings = []
    monkeypatch.setattr(log, "warning", warnings.append)
    signals = from_rows(tmp_path, "ACGT", ["ACGT"])
    for name in ("scaffold1", "scaffold2"):
        assert not signals(Stretch(name, encode("GGGG"), "+", 0, 9)).any()
    assert len(warnings) == 1 and "'scaffold1'" in warnings[0]


def test_a_network_trains_and_scores_with_the_evidence(signals, contig):
    pytest.importorskip("torch")
    from pasif_micro.sensors.track import score_stretches
    from pasif_micro.training.corpus.culling import load_corpus
    from pasif_micro.training.net.part import NetOptions, train_network
    from pasif_micro.training.stages import Stages
    from pasif_micro.training.training_set import Member

    members = [Member(load_corpus(FASTA, GENES), signals=signals)]
    model = train_network(members, members, NetOptions("none", steps=2), Stages(None))
    assert model.part("net").settings["genomes"] == signals.genomes
    stretches = [Stretch(*contig, "-", 0, 1000)]
    with_it, without, again = (
        score_stretches(model.sensors, stretches, source).scores
        for source in (signals, None, model.alignment_signals(MAF, REFERENCE))
    )
    assert np.array_equal(with_it, again) and not np.array_equal(with_it, without)
