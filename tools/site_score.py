from pathlib import Path

from pasif_micro.interface.common import ALIGNMENT, GENOME, MODEL_CHOICE, SPECIES_OR_MODEL, THREADS
from pasif_micro.interface.declaration import BED, BIGWIG, TSV, Number, Output
from pasif_micro.interface.microtool import microtool


@microtool(
    "site-score",
    "Score every possible splice site",
    "site-score genome.fa --species arabidopsis -o sites.bed",
    GENOME,
    *MODEL_CHOICE,
    Output("output", "Splice sites", format=BED),
    Output(
        "bigwig",
        "Track for a genome browser",
        "Values are negative on the minus strand.",
        format=BIGWIG,
    ),
    Output(
        "spsc", "Splice scores for minimap2 and miniprot", "Give it to their --spsc.", format=TSV
    ),
    Number("min-probability", "Least probability to report", default=0.001, minimum=0, maximum=1),
    *ALIGNMENT,
    THREADS,
    one_of=SPECIES_OR_MODEL,
)
def tool(
    genome: Path,
    species: str | None,
    model: Path | None,
    genetic_code: int | None,
    output: Path,
    bigwig: Path | None,
    spsc: Path | None,
    min_probability: float,
    alignment: Path | None,
    reference: str | None,
    threads: int,
) -> None:
    """Gives each GT, GC and AG, on both strands, the probability that it begins or ends an intron
    of a coding sequence. In the BED file the interval is those two bases, and column seven is the
    probability.
    """
    from pasif_micro import Model, score_sites
    from pasif_micro.adaptation.choosing import setting_for
    from pasif_micro.formats.site_files import write_sites

    chosen, source, _ = setting_for(genome, Model.choose(species, model), genetic_code, (), threads)
    sites = score_sites(
        chosen, source, min_probability, threads, chosen.alignment_signals(alignment, reference)
    )
    write_sites(sites, output, spsc, bigwig)
