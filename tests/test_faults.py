"""Files as people save them, files that are wrong, and runs that go wrong."""

import bz2
import gzip
import json
import os
import resource
import signal
import subprocess
import sys
import time
from dataclasses import replace

import pytest
from support import (
    DATA,
    GENES,
    GENOME,
    SMALL_GENES,
    SMALL_GENOME,
    TOOLS,
    attempt,
    executable,
    fasta,
    random_dna,
    refusal,
    rows,
    run,
    search,
    seeded,
    small_sequence,
    write,
)

from pasif_micro.dna import decode
from pasif_micro.formats import fasta as fasta_format
from pasif_micro.formats.model_file import read_parts, write_parts
from pasif_micro.formats.parts import Part
from pasif_micro.model.model import BUNDLED

SAVED = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "cr": lambda data: data.replace(b"\n", b"\r"),
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b"\n \n"),
    "no last newline": lambda data: data.rstrip(),
    "latin-1": lambda data: data.replace(b">Chr1", b">Chr1 caf\xe9").replace(
        b";Parent", b";Note=caf\xe9;Parent"
    ),
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
}
MODEL = BUNDLED / "arabidopsis.pasif"


@pytest.mark.parametrize("form", SAVED)
@pytest.mark.parametrize("name", ["dat", "gz", "xz"])
def test_saved_forms_change_nothing(tmp_path, form, name):
    files = [
        write(tmp_path / f"{n}.{name}", SAVED[form](p.read_bytes()))
        for n, p in enumerate((SMALL_GENOME, SMALL_GENES))
    ]
    assert run("gff-culler", *files) == run("gff-culler", SMALL_GENOME, SMALL_GENES)


def test_case_wrapping_and_ambiguity_change_nothing(tmp_path):
    letters = small_sequence().upper()
    letters = letters[:4000] + "N" + letters[4001:30_000]
    expected = search(write(tmp_path / "clean.fa", fasta({"s": letters})))
    ragged = "\n".join([letters[:7], letters[7:9000], letters[9000:]])
    for text in (letters.lower(), ragged, letters.replace("N", "R")):
        assert search(write(tmp_path / "other.fa", fasta({"s": text}))) == expected


def test_fasta_blocks_may_end_anywhere(tmp_path, monkeypatch):
    random = seeded(0)
    sequences = {f"name{n}": random_dna(random, random.integers(40)) for n in range(30)}
    path = write(
        tmp_path / "g.fa", fasta({f"{name} more > words": s for name, s in sequences.items()})
    )
    for size in range(1, 30):
        monkeypatch.setattr(fasta_format, "_BLOCK_SIZE", size)
        assert {k: decode(v) for k, v in fasta_format.read_sequences(path)} == sequences


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b">a\nACGT\n>b\nAC\n>a x\nAC\n", "line 5: a second sequence is named 'a'"),
        (b">a\nACGT\nMKLLQE\n", "line 3: 'L' is not a DNA letter; give a genome, not proteins"),
        (b">a\nAC-GT\n", "line 2: '-'"),
        (b"@read\nACGT\n+\nIIII\n", "FASTQ"),
        (b"ACGT\n", "line 1: expected a FASTA header"),
        (">a\nACGT\n".encode("utf-16"), "UTF-16"),
        (gzip.compress(SMALL_GENOME.read_bytes())[:9000], "cut short"),
        (SMALL_GENES.read_bytes(), "swapped"),
    ],
    ids=range(9),
)
def test_bad_genomes(tmp_path, content, message):
    genome = write(tmp_path / "genome.fa", content)
    said = refusal("isoform-search", genome, "--species", "fly", "-o", tmp_path / "out")
    assert message in said
    assert "genome.fa" in said
    assert os.listdir(tmp_path) == ["genome.fa"]


def shifted(text, by):
    return "".join(
        "\t".join([*r[:3], str(int(r[3]) + by), str(int(r[4]) + by), *r[5:]]) + "\n"
        for r in rows(text)
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[: text.rindex("\t", 0, 5000) - 9], "cut short"),
        (lambda text: text.replace("\t", ","), "not commas"),
        (lambda text: text.replace("\t3760\t", "\t3,760\t"), "whole numbers"),
        (lambda text: shifted(text, 7), "another assembly"),
        (lambda text: shifted(text, 50_000), "another assembly"),
        (lambda text: "##gff-version 3\n", "no gene"),
        (lambda text: "", "empty"),
        (lambda text: SMALL_GENOME.read_text(), "swapped"),
    ],
    ids=range(8),
)
def test_bad_annotations(tmp_path, change, message):
    annotation = write(tmp_path / "a.gff3", change(SMALL_GENES.read_text()))
    assert message in refusal("gff-culler", SMALL_GENOME, annotation)


@pytest.mark.parametrize(
    ("text", "message"),
    [("# from\tto\n", "no pair of names"), ("1\tChr1\n1\tChr2\n", "line 2: '1' already has")],
)
def test_bad_aliases(tmp_path, text, message):
    aliases = write(tmp_path / "aliases", text)
    assert message in refusal("gff-culler", SMALL_GENOME, SMALL_GENES, "--aliases", aliases)


def test_hill_climbing_keeps_the_best_of_max_isoforms(tmp_path):
    loci = write(tmp_path / "loci.bed", "Chr1\t3500\t6000\n")
    climb = [SMALL_GENOME, "--strategy", "hill-climb", "--loci", loci, "--threshold", -9]
    many = rows(search(*climb), "mRNA")
    assert len(many) > 2
    assert rows(search(*climb, "--max-isoforms", 2), "mRNA") == many[:2]


def test_too_few_genes(tmp_path):
    message = refusal(
        "model-train", SMALL_GENOME, SMALL_GENES, "--sensors", "classic", "-o", tmp_path / "m"
    )
    assert "at least 40 usable genes and has 25" in message


def test_bad_models(tmp_path):
    good = MODEL.read_bytes()
    flipped = good[:-99] + bytes([good[-99] ^ 1]) + good[-98:]
    newer = good.replace(b'format_version\\": 2', b'format_version\\": 9')
    for content, message in [
        (good[:-1], "damaged"),
        (flipped, "damaged"),
        (b"", "not a"),
        (newer, "upgrade"),
    ]:
        assert message in refusal(
            "isoform-search", SMALL_GENOME, "--model", write(tmp_path / "m", content)
        )
    parts = read_parts(MODEL)
    write_parts(tmp_path / "m", {"net": parts["net"]})
    assert "graph-fit" in refusal("isoform-search", SMALL_GENOME, "--model", tmp_path / "m")
    misshapen = {name: array[:1] for name, array in parts["graph"].arrays.items()}
    write_parts(tmp_path / "m", parts | {"graph": replace(parts["graph"], arrays=misshapen)})
    assert "damaged" in refusal("isoform-search", SMALL_GENOME, "--model", tmp_path / "m")
    write_parts(tmp_path / "m", {"graph": parts["graph"]})
    write_parts(tmp_path / "n", {"net": Part({}, parts["net"].settings)})
    assert "another net" in refusal(
        "model-pack", tmp_path / "m", tmp_path / "n", "-o", tmp_path / "o"
    )


def test_a_model_file_is_numbers_and_json(tmp_path):
    write_parts(tmp_path / "model", read_parts(MODEL))
    content = (tmp_path / "model").read_bytes()
    header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
    assert json.loads(header.pop("__metadata__")["pasif-micro"])["format_version"] == 2
    assert {entry["dtype"] for entry in header.values()} <= {"F16", "F32", "F64"}


def test_xml_entities_and_deep_nesting_are_refused(tmp_path):
    secret = write(tmp_path / "secret", "hidden")
    entity = f'<!DOCTYPE a [<!ENTITY x SYSTEM "file://{secret}">]>\n'
    body = '<PASIF_output><locus id="a">&x;</locus></PASIF_output>'
    assert "entities" in refusal("evaluate", write(tmp_path / "a.xml", entity + body), SMALL_GENES)
    deep = "<GTH_output>" + "<a>" * 5000
    assert "damaged" in refusal("gthxml-culler", write(tmp_path / "b.xml", deep))


def damaged(data, random):
    for _ in range(random.integers(1, 4)):
        at = random.integers(len(data))
        noise = random.choice(
            [b"", b"\t", b"\n", b'"', b";", b"=", b"-", b"9" * 25, b"\xff", b"%", b">", b"0"]
        )
        data = data[:at] + noise + data[at + random.choice([0, 1, 5, 200]) :]
    return data


def test_fuzzed_files_never_crash(tmp_path):
    genome = write(tmp_path / "g.fa", fasta({"Chr1": small_sequence()[:10_000]}))
    gff3 = "".join(SMALL_GENES.read_text().splitlines(True)[:15])
    genes = write(tmp_path / "g.gff3", gff3)
    gtf = search(genome, "--annotation", genes, "--format", "gtf", "--preset", "primary")
    xml = gzip.decompress((DATA / "fly-est400.xml.gz").read_bytes())
    first = xml[: xml.index(b"</spliced_alignment>") + 20] + b"</alignment_module><PGL_module>"
    locus = xml[
        xml.index(b"<predicted_gene_location>") : xml.index(b"</predicted_gene_location>") + 26
    ]
    path = tmp_path / "fuzzed"
    run("genome-split", genome, "--pieces", 1, "-o", tmp_path / "r")
    cases = [
        (gff3.encode(), ["gff-culler", genome, path]),
        (gtf.encode(), ["gff-culler", genome, path]),
        (gtf.encode(), ["evaluate", path, genes, "--genome", genome]),
        (gtf.encode(), ["isoform-search", genome, "--species", "fly", "--annotation", path]),
        (search(genome, "--format", "xml").encode(), ["evaluate", path, genes]),
        (search(genome).encode(), ["gff-merge", path]),
        (
            search(genome, "--ranges", tmp_path / "r" / "piece00001.bed").encode(),
            ["gff-merge", path],
        ),
        (b">a b\nACGT\nAC\n>c\nNNAC\n", ["gff-merge", genes, "--genome", path]),
        (first + locus + b"</PGL_module></GTH_output>", ["gthxml-culler", path, "--min-exons", 1]),
    ]
    random = seeded(0)
    for sample, command in cases:
        write(path, sample)
        assert attempt(*command).exit_code == 0
        for _ in range(int(os.environ.get("PASIF_FUZZ_RUNS", 60))):
            write(path, damaged(sample, random))
            result = attempt(*command)
            assert result.exit_code in (0, 1)
            assert "unexpected" not in result.stderr, path.read_bytes()


def test_an_output_may_not_be_an_input(tmp_path):
    genome = write(tmp_path / "g.fa", SMALL_GENOME.read_bytes())
    (tmp_path / "link").symlink_to(genome)
    assert "also an input" in refusal(
        "isoform-search", genome, "--species", "fly", "--proteins", tmp_path / "link"
    )
    assert "two outputs" in refusal(
        "isoform-search", genome, "--species", "fly", "-o", tmp_path / "a", "--cds", tmp_path / "a"
    )
    assert genome.read_bytes() == SMALL_GENOME.read_bytes()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_killed_run_leaves_the_earlier_output(tmp_path, stop):
    out, pipe = write(tmp_path / "out.gff3", "earlier"), tmp_path / "pipe"
    os.mkfifo(pipe)
    command = [executable("isoform-search"), pipe, "--species", "fly", "-o", out]
    with subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        with open(pipe, "w"):  # this returns once the tool is reading its genome
            process.send_signal(stop)
            time.sleep(0.05)
        assert process.wait(60) in (128 + stop, -signal.SIGKILL)
    assert out.read_text() == "earlier"
    assert stop == signal.SIGKILL or sorted(os.listdir(tmp_path)) == ["out.gff3", "pipe"]


def test_a_full_disk_leaves_the_earlier_output(tmp_path):
    out = write(tmp_path / "out.gff3", "earlier")
    result = subprocess.run(
        [
            executable("gff-culler"),
            SMALL_GENOME,
            SMALL_GENES,
            "--completeness",
            "complete",
            "-o",
            out,
        ],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert (out.read_text(), os.listdir(tmp_path)) == ("earlier", ["out.gff3"])


def test_a_report_to_a_redirected_stream_keeps_what_is_there(tmp_path):
    log = write(tmp_path / "log", "earlier\n")
    command = [executable("gff-culler"), SMALL_GENOME, SMALL_GENES, "--report", "/dev/stderr"]
    with log.open("a") as stream:
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=stream, check=True)
    assert log.read_text().startswith("earlier\n")
    assert "kept\tcomplete\t25" in log.read_text()


def test_a_closed_pipe_is_quiet():
    command = [executable("gff-culler"), GENOME, GENES]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert b"rror" not in process.stderr.read()
        assert process.wait(60) == 141


def test_a_failed_worker_ends_the_run(tmp_path, monkeypatch):
    def fail(*_):
        raise MemoryError

    monkeypatch.setattr("pasif_micro.prediction.informants.score_stretches", fail)
    assert "out of memory" in refusal(
        "isoform-search", GENOME, "--species", "fly", "--threads", 2, "-o", tmp_path / "o"
    )
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("name", TOOLS)
def test_every_tool_has_help_a_version_and_an_executable(name):
    assert f"Example:\n    {name} " in run(name, "--help")
    assert run(name, "--version").startswith("pasif-micro 0.")
    assert os.access(executable(name), os.X_OK)


def test_help_and_prediction_import_only_what_they_need():
    script = (
        "import sys; from pasif_micro.tools import all_tools; all_tools();"
        "assert 'numpy' not in sys.modules;"
        "import pasif_micro as p; list(p.predict(p.Model.bundled('fly'), {'s': 'ACGT' * 99}));"
        "assert not {'torch', 'sklearn', 'gffutils'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
