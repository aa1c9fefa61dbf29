"""Time and memory of the tools, at a usual size and at a large one, through each interface."""

import gzip
import os
import shutil
import sys
import tempfile
from pathlib import Path

from measuring import heading, main, measure, row

from pasif_micro.dna import decode
from pasif_micro.formats.fasta import read_genome, write_record
from pasif_micro.interface.command_line import command_for
from pasif_micro.interface.declaration import Choice, Input, Tool
from pasif_micro.tools import all_tools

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
    for threads in (1, 2):
        report(f"24 Mb, {threads} thread", *SEARCH, genome, "--threads", threads)
    report("24 Mb as 100,000 contigs", *SEARCH, save(work / "contigs.fa", contigs), "--threads", 1)
    report("site-score, 24 Mb", "site-score", genome, *SEARCH[1:], "--threads", 1)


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


def tools(data: Path, work: Path) -> None:
    """Each tool on 2.4 Mb and on 24 Mb: from the shell, and under cwltool if that is present."""
    heading("Tool", "Mb", "Shell CPU s", "Peak MB", "cwltool CPU s")
    letters, lines = (
        chromosome(data),
        gzip.decompress((data / "arabidopsis" / "train.gff3.gz").read_bytes())
        .decode()
        .splitlines(True)[1:],
    )
    declared = {tool.name: tool for tool in all_tools()}
    os.chdir(work)
    for size in (len(letters) // 10, len(letters)):
        save(Path("g.fa"), {lines[0].split("\t")[0]: letters[:size]})
        Path("a.gff3").write_text(
            "".join(line for line in lines if int(line.split("\t")[4]) <= size)
        )
        for command in _TOOL_COMMANDS.strip().splitlines():
            name, *words = command.split()
            shutil.rmtree("ranges", ignore_errors=True)
            used, engine = measure(name, *words), ""
            if shutil.which("cwltool"):
                engine = f"{measure(*_under_cwltool(declared[name], words)).cpu:.1f}"
            row(name, size / 1e6, used.cpu, used.memory, engine)
        script = "import pasif_micro as p; list(p.predict(p.Model.bundled('arabidopsis'), 'g.fa'))"
        used = measure(sys.executable, "-c", script)
        row("predict, from Python", size / 1e6, used.cpu, used.memory, "")


def _under_cwltool(tool: Tool, words: list[str]) -> list[object]:
    values = command_for(tool).make_context(tool.name, list(words)).params
    command: list[object] = [
        "cwltool",
        "--no-container",
        "--outdir",
        "cwl",
        ROOT / "cwl" / "tools" / f"{tool.name}.cwl",
    ]
    for parameter in tool.parameters:
        value = values[parameter.keyword]
        if value and (
            isinstance(parameter, Input)
            or (isinstance(parameter, Choice) and not parameter.default)
        ):
            for each in value if isinstance(value, tuple) else [value]:
                command += [f"--{parameter.name}", each]
    return command


_TOOL_COMMANDS = """
gff-culler g.fa a.gff3 -o genes
corpus-split genes -o training --validation validation
bssm-train g.fa training -o bssm
imm-train g.fa training -o imm
graph-fit g.fa validation --part bssm --part imm -o graph
decoy-make g.fa genes -o decoys
featurize g.fa genes --decoys decoys --part bssm --part imm -o table
perceptron-fit table -o objective
model-pack bssm imm graph objective -o model
isoform-search g.fa --species arabidopsis -o found
site-score g.fa --species arabidopsis -o sites
evaluate found genes -o accuracy
isoform-report found -o report
genome-split g.fa -o ranges
gff-merge found -o merged
"""

if __name__ == "__main__":
    main(
        __doc__,
        {section.__name__: section for section in (start, search, giant, rows, gthxml, tools)},
    )
