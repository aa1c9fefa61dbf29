"""Link a file's rows, each by the rules of its own format."""

from collections import defaultdict
from collections.abc import Sequence

from pasif_micro.formats.files import FilePath
from pasif_micro.formats.gff import Row
from pasif_micro.formats.linking.features import Feature
from pasif_micro.formats.linking.gff3 import Gff3Linker
from pasif_micro.formats.linking.gtf import GtfLinker
from pasif_micro.formats.linking.linker import Links
from pasif_micro.genes import FreeNames


def link(path: FilePath, rows: Sequence[Row]) -> Links:
    gff3 = Gff3Linker(path).link([row for row in rows if not row.is_gtf])
    gtf = GtfLinker(path).link([row for row in rows if row.is_gtf])
    links = Links(gff3.genes + gtf.genes, gff3.transcripts + gtf.transcripts)
    links.transcripts.sort(key=lambda transcript: transcript.place.line)
    for level in links:
        _give_ids(level)
    return links


def _give_ids(features: list[Feature]) -> None:
    """Repeats of a name are numbered by their place, so that the rows' order does not matter."""
    named: dict[str, list[Feature]] = defaultdict(list)
    for feature in features:
        named[feature.name].append(feature)
        feature.id = feature.name
    names = FreeNames(named)
    for name, alike in named.items():
        if len(alike) > 1:
            alike.sort(key=lambda each: (not each.parts, each.place.seqid, each.span))
            for feature in alike[1:]:
                feature.id = names.claim(name)
