from pathlib import Path

from pasif_micro.interface.common import EVIDENCE_FILES, GENOME, SEARCH_CODE, THREADS, part_output
from pasif_micro.interface.declaration import MODEL, Choice, Flag, Input
from pasif_micro.interface.microtool import microtool
from pasif_micro.species import GENERAL, SPECIES


@microtool(
    "model-adapt",
    "Make a model for a genome that has no known genes",
    "model-adapt genome.fa -o genome.pasif",
    GENOME,
    part_output("Model"),
    EVIDENCE_FILES,
    SEARCH_CODE,
    Choice(
        "from",
        "Bundled model to adapt",
        "One that was made for a single species is passed on as it is.",
        options={**SPECIES, GENERAL: "Any eukaryote"},
        default=GENERAL,
        advanced=True,
    ),
    Input(
        "from-model",
        "Trained model to adapt",
        "It takes the place of --from. One that was made for a single genome is passed on as it "
        "is.",
        format=MODEL,
        advanced=True,
    ),
    Flag(
        "self-train",
        "Also train the network on those genes",
        "For a genome unlike any that the general model knows. It needs the train extra and a "
        "minute, and makes the probabilities too high.",
        advanced=True,
    ),
    THREADS,
)
def tool(
    genome: Path,
    output: Path,
    evidence: tuple[Path, ...],
    genetic_code: int | None,
    start_from: str,
    from_model: Path | None,
    self_train: bool,
    threads: int,
) -> None:
    """Predicts the genes of a sample of the genome with the general model, and learns the genome's
    codon use, splice signals and intron lengths from the surest of them. It needs no known genes.
    Evidence helps it to choose those genes, and to find their introns.

    isoform-search does this by itself when it is given no model. Run it apart in order to search a
    genome in pieces, or more than once.
    """
    import pasif_micro

    start = pasif_micro.Model.load(from_model) if from_model else start_from
    make = pasif_micro.self_train if self_train else pasif_micro.adapt
    make(
        genome, start_from=start, genetic_code=genetic_code, evidence=evidence, threads=threads
    ).save(output)
