"""Every tool on a small input and on ten times as much, through each interface.

"shell" also runs them under cwltool, if that is on the PATH. `scale.py` times gthxml-culler.
"""

import gzip
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from measuring import heading, main, measure, row
from scale import ROOT, chromosome, save

from pasif_micro.interface.command_line import command_for
from pasif_micro.interface.declaration import Choice, Input, Tool
from pasif_micro.tools import all_tools

COMMANDS = """
gff-culler g.fa a.gff3 -o genes
corpus-split genes -o training --validation validation
bssm-train g.fa training -o bssm
imm-train g.fa training -o imm
graph-fit g.fa validation --part bssm --part imm -o graph
net-train g.fa training --steps 50 --threads 1 -o net
graph-fit g.fa validation --part net -o net-graph
decoy-make g.fa genes -o decoys
featurize g.fa genes --decoys decoys --part bssm --part imm -o table
perceptron-fit table -o objective
model-pack bssm imm graph objective -o model
model-train g.fa a.gff3 --steps 50 --threads 1 -o trained
model-adapt g.fa --threads 1 -o adapted
evidence-collect g.fa hints.gff -o evidence
isoform-search g.fa --species arabidopsis --threads 1 -o found
site-score g.fa --species arabidopsis --threads 1 -o sites
evaluate found genes -o accuracy
isoform-report found -o report
gff-export g.fa found --locus-tag ABC --format ncbi -o ncbi
genome-split g.fa -o ranges
gff-merge found -o merged
msa-featurize a.maf --reference Ztritici_IPO323 --annotation z.gff3 -o windows
svm-train windows -o svm
svm-score a.maf --reference Ztritici_IPO323 --model svm --threads 1 -o svm-sites
"""
CALLS = """
list(predict(Model.bundled('arabidopsis'), 'g.fa'))
list(predict('g.fa'))
annotate('g.fa', 'found', model=Model.bundled('arabidopsis'))
add_isoforms(Model.bundled('arabidopsis'), 'g.fa', 'a.gff3')
list(score_sites(Model.bundled('arabidopsis'), 'g.fa'))
adapt('g.fa')
export_genes('g.fa', 'found', 'ncbi', format='ncbi', locus_tag='ABC')
train('g.fa', 'a.gff3', steps=50)
"""


def text_of(path: Path) -> str:
    return gzip.decompress(path.read_bytes()).decode()


def inputs_of_each_size(data: Path, work: Path) -> Iterator[str]:
    """24 Mb of Arabidopsis and an alignment of 8.6 Mb, after a tenth of each. They are in `work`,
    which becomes the current folder."""
    os.chdir(work)
    letters, plant, fungus = chromosome(data), data / "arabidopsis", data / "zymoseptoria"
    heading, *blocks = text_of(fungus / "train.maf.gz").split("\na")
    Path("z.gff3").write_text(text_of(fungus / "train.gff3.gz"))
    for name, share in (("small", 0.1), ("large", 1)):
        size = int(len(letters) * share)
        for made, source in (("a.gff3", "train.gff3.gz"), ("hints.gff", "train.hints.gff.gz")):
            rows = [line.split("\t") for line in text_of(plant / source).splitlines(True)]
            rows = [cells for cells in rows if len(cells) == 9 and int(cells[4]) <= size]
            Path(made).write_text("".join(map("\t".join, rows)))
        save(Path("g.fa"), {rows[0][0]: letters[:size]})
        Path("a.maf").write_text("\na".join([heading, *blocks[: int(len(blocks) * share)]]) + "\n")
        yield name


def shell(data: Path, work: Path) -> None:
    heading("Tool", "Input", "CPU s", "Peak MB", "CPU s under cwltool")
    declared = {tool.name: tool for tool in all_tools()}
    for size in inputs_of_each_size(data, work):
        for command in COMMANDS.strip().splitlines():
            name, *words = command.split()
            shutil.rmtree("ranges", ignore_errors=True)
            used, engine = measure(name, *words), ""
            if shutil.which("cwltool"):
                engine = f"{measure(*under_cwltool(declared[name], words)).cpu:.1f}"
            row(name, size, used.cpu, used.memory, engine)


def python(data: Path, work: Path) -> None:
    heading("Call", "Input", "CPU s", "Peak MB")
    for size in inputs_of_each_size(data, work):
        for call in CALLS.strip().splitlines():
            used = measure(sys.executable, "-c", f"from pasif_micro import *; {call}")
            row(call, size, used.cpu, used.memory)


def under_cwltool(tool: Tool, words: list[str]) -> list[object]:
    values = command_for(tool).make_context(tool.name, list(words)).params
    description = ROOT / "cwl" / "tools" / f"{tool.name}.cwl"
    command: list[object] = ["cwltool", "--no-container", "--outdir", "cwl", description]
    for parameter in tool.parameters:
        value = values[parameter.keyword]
        is_chosen = isinstance(parameter, Choice) and value != parameter.default
        if value and (
            is_chosen
            or isinstance(parameter, Input)
            or parameter.name in ("steps", "reference", "locus-tag")
        ):
            for each in value if isinstance(value, tuple) else [value]:
                command += [f"--{parameter.name}", each]
    return command


if __name__ == "__main__":
    main(__doc__, {"shell": shell, "python": python})
