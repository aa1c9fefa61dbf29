"""Time and memory at start-up, and on very large or very fragmented inputs."""

import gzip
import tempfile
from pathlib import Path

from measuring import heading, main, measure, row

from pasif_micro.dna import decode
from pasif_micro.formats.fasta import read_genome, write_record

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "test-data"
SEARCH = ("isoform-search", "--species", "arabidopsis")


def report(name: str, *command: object) -> None:
    used = measure(*command)
    row(name, used.wall, used.cpu, used.memory)


def table() -> None:
    heading("Run", "Wall s", "CPU s", "Peak MB")


def chromosome(data: Path) -> str:
    return decode(next(iter(read_genome(data / "arabidopsis" / "train.fa.gz").values())))


def save(path: Path, sequences: dict[str, str]) -> Path:
    with path.open("w") as out:
        for name, letters in sequences.items():
            write_record(out, name, letters)
    return path


def start(data: Path, work: Path) -> None:
    table()
    small = SAMPLES / "arabidopsis-100kb.fa"
    with tempfile.TemporaryDirectory() as cache:
        for name in ("100 kb, nothing compiled", "100 kb"):
            report(name, "env", f"NUMBA_CACHE_DIR={cache}", *SEARCH, small)
    report("--help", "isoform-search", "--help")


def search(data: Path, work: Path) -> None:
    table()
    letters, genome = chromosome(data), data / "arabidopsis" / "train.fa.gz"
    size = len(letters) // 100_000
    contigs = {f"c{n}": letters[n * size : (n + 1) * size] for n in range(100_000)}
    report("24 Mb", *SEARCH, genome, "--threads", 1)
    report("24 Mb as 100,000 contigs", *SEARCH, save(work / "contigs.fa", contigs), "--threads", 1)


def giant(data: Path, work: Path) -> None:
    table()
    report(
        "250 Mb chromosome, 2 threads",
        *SEARCH,
        save(work / "giant.fa", {"giant": (chromosome(data) * 11)[:250_000_000]}),
        "--threads",
        2,
    )


def rows(data: Path, work: Path) -> None:
    """Copies of a real annotation, each on its own copy of the sequence."""
    table()
    letters, text = (
        chromosome(data),
        gzip.decompress((data / "arabidopsis" / "train.gff3.gz").read_bytes()).decode(),
    )
    seqid, copies = text.splitlines()[1].split("\t")[0], range(8)
    genome, genes = (
        save(work / "copies.fa", {f"copy{n}": letters for n in copies}),
        work / "copies.gff3",
    )
    genes.write_text(
        "".join(text.replace(seqid, f"copy{n}").replace("=", f"={n}.") for n in copies)
    )
    report("gff-culler, 1.1 million rows", "gff-culler", genome, genes)
    report("evaluate, 1.1 million rows each", "evaluate", genes, genes)


def gthxml(data: Path, work: Path) -> None:
    """Copies of a real file, each with its own EST names."""
    table()
    text = gzip.decompress((SAMPLES / "fly-est400.xml.gz").read_bytes())
    big, copies = work / "big.xml", range(10**9 // len(text) + 1)
    spans = [
        (text.index(b"<" + tag), text.rindex(b"</" + tag) + len(tag) + 3)
        for tag in (b"spliced_alignment", b"predicted_gene_location")
    ]
    with big.open("wb") as out:
        passed = 0
        for low, high in spans:
            out.write(text[passed:low])
            for n in copies:
                out.write(
                    text[low:high]
                    .replace(b' ref_id="', b' ref_id="%d.' % n)
                    .replace(b'referenceDNA id="', b'referenceDNA id="%d.' % n)
                )
            passed = high
        out.write(text[passed:])
    report("gthxml-culler, 1 GB", "gthxml-culler", big)
    big.unlink()


if __name__ == "__main__":
    sections = (start, search, giant, rows, gthxml)
    main(__doc__, {section.__name__: section for section in sections})
