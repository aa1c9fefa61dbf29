"""Train an adapted network further, on the surest of the genes that it finds itself."""

from dataclasses import replace

from pasif_micro.adaptation.choosing import starting_model
from pasif_micro.adaptation.finding import LATER, genes_of_sample, not_repeated, surest
from pasif_micro.adaptation.rounds import adapted_to
from pasif_micro.adaptation.sample import sample_of
from pasif_micro.dna import Genome
from pasif_micro.errors import UsageError
from pasif_micro.genes import Gene, Region, Transcript, by_sequence, subtracted
from pasif_micro.model.model import Model
from pasif_micro.prediction.arguments import checks_arguments
from pasif_micro.prediction.informants import EvidenceFiles, evidence_for
from pasif_micro.prediction.inputs import GenomeSource, sequences_of
from pasif_micro.species import GENERAL
from pasif_micro.training.corpus.corpus import Corpus
from pasif_micro.training.net.batches import Schedule
from pasif_micro.training.net.part import NetOptions, require_torch, train_network
from pasif_micro.training.stages import Stages
from pasif_micro.training.training_set import Member

# Much mutated, so that the network learns the species and not its own answers.
_SCHEDULE = Schedule(400, 0.0015, windows=8, mutation_rate=0.09)
_WHOLE_SAMPLE = LATER._replace(share=1.0)
_FLANK, _DOUBT = 600, 50


@checks_arguments()
def self_train(
    genome: GenomeSource,
    *,
    start_from: str | Model = GENERAL,
    genetic_code: int | None = None,
    evidence: EvidenceFiles = None,
    threads: int = 1,
) -> Model:
    """What `adapt` gives, with its network trained further. It needs PyTorch."""
    require_torch()
    start = starting_model(start_from, genetic_code)
    if not start.is_general:
        raise UsageError(f"{start.name} was made for one genome; self-training needs a general one")
    read = evidence_for(genome, evidence, start.code)
    sample = sample_of(sequences_of(read.genome if read else genome))
    model = adapted_to(sample, start, threads, read)
    if model.is_general:  # there was too little DNA to adapt to
        return model
    chunks = {str(number): chunk for number, chunk in enumerate(sample.chunks)}
    found, _ = genes_of_sample(model, sample, _WHOLE_SAMPLE, threads, read)
    sure = surest(not_repeated([each for each in found if each.transcript.complete], sample))
    corpus = _corpus(chunks, sure, [each.transcript for each in found], model)
    members = [Member(corpus, given_profile=model.profile)]
    options = NetOptions(model, threads=threads, schedule=_SCHEDULE)
    net = train_network(members, members, options, Stages(None)).part("net")
    tied = replace(net, derived_from=model.part("net").identity())
    return Model(model.parts | {"net": tied}, model.name)


def _corpus(
    chunks: Genome, sure: list[Transcript], found: list[Transcript], model: Model
) -> Corpus:
    """Only DNA beside a sure gene is trusted, since the rest holds the genes that were missed."""

    def around(transcript: Transcript, flank: int) -> Region:
        end = min(transcript.end + flank, len(chunks[transcript.seqid]))
        return Region(transcript.seqid, max(transcript.start - flank, 0), end)

    chosen = set(map(id, sure))
    doubtful = by_sequence(around(t, _DOUBT) for t in found if id(t) not in chosen)
    trusted = [
        Region(seqid, *span)
        for seqid, spans in by_sequence(around(t, _FLANK) for t in sure).items()
        for span in subtracted(spans, doubtful[seqid])
    ]
    genes = [Gene(str(number), (transcript,)) for number, transcript in enumerate(sure)]
    return Corpus(chunks, genes, trusted, model.code)
