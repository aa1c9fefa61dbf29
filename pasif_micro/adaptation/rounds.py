"""Adapt a model to a genome: predict some genes, count a profile from the surest, and repeat."""

from dataclasses import replace

from pasif_micro.adaptation.counting import count_profile, intron_limits
from pasif_micro.adaptation.finding import FIRST, LATER, genes_of_sample, not_repeated, surest
from pasif_micro.adaptation.mammals import for_mammals, is_like_a_mammal
from pasif_micro.adaptation.sample import Sample, sample_of
from pasif_micro.adaptation.stop_codons import likelier_code
from pasif_micro.errors import log
from pasif_micro.evidence.strands import Evidence
from pasif_micro.model.model import Model
from pasif_micro.prediction.inputs import GenomeSource, sequences_of

FEWEST_GENES, _FEWEST_TO_BEGIN = 30, 10
_MOST_ROUNDS = 4
_STILL_GROWING = 1.3  # in coding DNA found; a genome unlike any in training needs more rounds


def adapted(
    model: Model, genome: GenomeSource, threads: int = 1, evidence: Evidence | None = None
) -> Model:
    """`model` itself, if it was made for one genome or there is too little DNA to learn from."""
    if not model.is_general:
        log.info(f"{model.name} was made for one genome, so it is used as it is")
        return model
    return adapted_to(sample_of(sequences_of(genome)), model, threads, evidence)


def adapted_to(sample: Sample, model: Model, threads: int, evidence: Evidence | None) -> Model:
    """The general `model` itself, if the sample has too few genes."""
    if other := likelier_code(sample.chunks, model.code):
        log.warning(
            f"the genome does not seem to use genetic code {model.code.number}: its genes' stop "
            f"codons are those of code {other.number}; if so, give --genetic-code {other.number}"
        )
    chunks, current = {str(n): chunk for n, chunk in enumerate(sample.chunks)}, model
    density = 0.0
    for number in range(_MOST_ROUNDS):
        found, bases = genes_of_sample(
            current, sample, LATER if number else FIRST, threads, evidence
        )
        unique = not_repeated(found, sample)
        genes = surest(unique)
        if len(genes) < (FEWEST_GENES if number else _FEWEST_TO_BEGIN):
            log.warning(
                f"only {len(genes)} clear genes in {bases / 1e6:.2f} Mb, and adapting needs "
                f"{FEWEST_GENES}; using {model.name} as it is. Give the whole genome if you can"
            )
            return model
        profile = count_profile(chunks, genes, model.code, [each.transcript for each in unique])
        start = for_mammals(model) if is_like_a_mammal(sample.chunks, profile) else model
        current = start.with_profile(profile)
        before, density = density, sum(each.transcript.cds_length for each in found) / bases
        if density < _STILL_GROWING * before:
            break
    facts = {
        **profile.facts,
        "sample_bases": bases,
        "genes_per_mb": round(len(found) / bases * 1e6),
    }
    log.info(_summary(facts))
    if start is not model:
        log.info(f"the DNA is like a mammal's, so it is read with {start.name}")
    limited = start.with_intron_limits(*intron_limits(genes))
    return limited.with_profile(replace(profile, facts=facts))


def _summary(facts: dict[str, float]) -> str:
    introns = "hardly any introns"
    if facts["introns"] >= 20:
        introns = (
            f"{facts['introns_per_gene']:.1f} introns a gene, mostly of {facts['short_intron']} to "
            f"{facts['long_intron']} bases (median {facts['median_intron']})"
        )
    return (
        f"adapted to {facts['genes']} genes in a sample of {facts['sample_bases'] / 1e6:.1f} Mb, "
        f"with {facts['genes_per_mb']} genes a Mb, {introns}, and "
        f"{facts['coding_gc']:.0%} GC in coding DNA"
    )
