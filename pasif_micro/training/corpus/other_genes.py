"""Profiles for training windows, counted from genes that are not in the window.

Tables remember the genes that they were counted from. A network that was trained beside such tables
would trust them too far.
"""

from bisect import bisect_right
from itertools import pairwise

from pasif_micro.adaptation.counting import count_profile
from pasif_micro.sensors.profile import Profile
from pasif_micro.training.corpus.corpus import Corpus

_BLOCKS = 4


class ProfilesOfOtherGenes:
    """The genome is cut into blocks of genes, and each block has the profile of the rest."""

    def __init__(self, corpus: Corpus) -> None:
        primaries = sorted((gene.primary for gene in corpus.genes), key=lambda t: (t.seqid, t.cds))
        bounds = [len(primaries) * block // _BLOCKS for block in range(_BLOCKS + 1)]
        self._cuts = [(primaries[at].seqid, primaries[at].cds[0][0]) for at in bounds[1:-1]]
        rests = (primaries[:low] + primaries[high:] for low, high in pairwise(bounds))
        self._profiles = [
            count_profile(corpus.genome, rest or primaries, corpus.code) for rest in rests
        ]

    def at(self, seqid: str, position: int) -> Profile:
        return self._profiles[bisect_right(self._cuts, (seqid, position))]
