"""However genes are written, every tool reads the same ones, and gives their rows back."""

import json
import os
import re
from urllib.parse import unquote

import pytest
from annotation_forms import Form, random_gene, runs
from support import fasta, records, rows, run, search, seeded, tags, write

GENE_TYPES = ("gene", "SO:0000704")


def random_annotation(random):
    """One to three programs' files, joined."""
    genome, text, genes, forms = {"s1": "", "s2": ""}, "", [], []
    for part in range(random.integers(1, 4)):
        form, seqid, own = Form(random), random.choice(list(genome)), []
        for _ in range(3):
            dna, models = random_gene(random, seqid, len(genome[seqid]))
            genome[seqid] += dna
            own.append(models if form.groups_isoforms else models[:1])
        forms.append(form)
        # Without rows to say where each gene lies, ids must differ.
        may_repeat = all(len(each.levels) == 2 for each in forms)
        text, genes = text + form.text(own, "g" if may_repeat else f"p{part}g"), genes + own
    return genome, text, genes, forms


def structures(culled):
    """Each gene, as the set of its CDSs."""
    pieces, genes = {}, {}
    for row in rows(culled, "CDS"):
        pieces.setdefault(tags(row)["Parent"], []).append((int(row[3]), int(row[4])))
    for row in rows(culled, "mRNA"):
        cds = (row[0], row[6], *pieces[tags(row)["ID"]])
        genes.setdefault(tags(row)["Parent"], set()).add(cds)
    return sorted(map(sorted, genes.values()))


def given_rows(text):
    return [line.split("\t") for line in text.splitlines() if "\tx\t" in line]


def notes(text):
    """Each given row's note, beside what identifies the row."""
    return {
        (row[0], row[3] * (row[2] not in GENE_TYPES), note)
        for row in given_rows(text)
        for note in re.findall('note "(.*?)"', row[8])
        or map(unquote, re.findall("note=([^;]*)", row[8]))
    }


def kept_rows(text):
    """A gene's extent is left out."""
    return [row[:3] + row[5:] if row[2] in GENE_TYPES else row for row in given_rows(text)]


@pytest.mark.parametrize("seed", range(int(os.environ.get("PASIF_FUZZ_RUNS", 20))))
def test_every_form_gives_the_same_genes(seed, tmp_path):
    sequences, text, genes, forms = random_annotation(seeded(seed))
    genome, given = write(tmp_path / "g.fa", fasta(sequences)), write(tmp_path / "given", text)
    proteins = sorted(model.protein for models in genes for model in models)
    expected = sorted(
        sorted((m.seqid, m.strand, *sorted(runs(m.coding))) for m in models) for models in genes
    )
    protein_file = tmp_path / "p.faa"

    def cull(annotation):
        protein_file.unlink(missing_ok=True)
        options = ["--proteins", protein_file, "--completeness", "complete"]
        return run("gff-culler", genome, annotation, *options)

    culled = cull(given)
    assert structures(culled) == expected
    assert sorted(records(protein_file.read_text()).values()) == proteins

    reference = write(tmp_path / "culled", culled)
    accuracy = json.loads(run("evaluate", given, reference, "--genome", genome, "--format", "json"))
    assert (accuracy["transcript"]["f1"], accuracy["gene"]["f1"]) == (100, 100)

    for dialect in ("gff3", "gtf"):
        options = ["--min-probability", 0, "--max-isoforms", 3, "--proteins", protein_file]
        protein_file.unlink()
        extended = search(genome, "--annotation", given, "--format", dialect, *options)
        written = records(protein_file.read_text())
        assert sorted(p for name, p in written.items() if ".pasif" not in name) == proteins
        assert notes(extended) == notes(text)
        if {form.is_gtf for form in forms} == {dialect == "gtf"}:
            assert kept_rows(extended) == kept_rows(text)

        again = structures(cull(write(tmp_path / "extended", extended)))
        assert set(records(protein_file.read_text()).values()) == set(written.values())
        assert len(again) == len(expected)
        assert all(any(set(old) <= set(new) for new in again) for old in expected)
