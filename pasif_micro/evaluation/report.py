"""The report: one HTML page that needs no other file."""

import base64
import gzip
import json
from collections.abc import Mapping, Sequence
from itertools import chain, islice
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from pasif_micro import __version__
from pasif_micro.evaluation import report_figures as figures
from pasif_micro.evaluation import report_filters as filters
from pasif_micro.evaluation.metrics import RULES, evaluate
from pasif_micro.evaluation.report_drawing import WIDTH, count_text, draw
from pasif_micro.evaluation.report_genes import EVENT_MEANINGS, Entry, entry_of, in_words
from pasif_micro.evaluation.report_overlaps import overlapping
from pasif_micro.evaluation.utrs import utr_levels
from pasif_micro.formats.intron_support import Support, supported_count
from pasif_micro.genes import Gene, total_length

PAGE_SIZE = 25


def report_page(
    genes: Sequence[Gene],
    reference: Sequence[Gene] | None,
    title: str,
    support: Mapping[str, tuple[Support, ...]] | None = None,
) -> str:
    """`support` has the evidence for the introns of each transcript, by its id."""
    at_genes = overlapping(genes, reference) if reference else [None] * len(genes)
    entries = [entry_of(gene, there, support) for gene, there in zip(genes, at_genes, strict=True)]
    entries.sort(key=lambda entry: entry.interest, reverse=True)
    an_intron = next((i.support[0] for e in entries for i in e.isoforms if i.support), None)
    templates = _templates()
    card = templates.get_template("gene.html").module.card  # type: ignore[attr-defined]
    cards = (card(entry, draw(entry), bool(an_intron)) for entry in entries)
    pages = iter(lambda: list(islice(cards, PAGE_SIZE)), [])
    first_cards = next(pages, [])
    records = list(map(_record, entries))
    return templates.get_template("report.html").render(
        title=title,
        version=__version__,
        totals=figures.totals(entries),
        size_charts=figures.size_charts(genes, reference or ()),
        isoform_charts=figures.isoform_charts(entries),
        accuracy=evaluate(genes, reference) | utr_levels(genes, reference) if reference else None,
        calibration=figures.calibration(entries),
        evidence_kinds=an_intron.kinds if an_intron else [],
        menus=filters.menus(trait for record in records for trait in record["traits"]),
        ranges=filters.ranges(entries),
        gene_count=len(entries),
        first_cards=first_cards,
        catalogue=_packed(records),
        # A browser unpacks only the pages whose cards it shows.
        packed_pages=list(map(_packed, chain([first_cards], pages))),
    )


def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("pasif_micro.evaluation"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "in_words": in_words,
        "thousands": "{:,}".format,
        "count_text": count_text,
        "supported_count": supported_count,
        "total_length": total_length,
    }
    templates.globals |= {
        "RULES": RULES,
        "EVENT_MEANINGS": EVENT_MEANINGS,
        "PAGE_SIZE": PAGE_SIZE,
        "PROBABILITY": filters.PROBABILITY,
        "WIDTH": WIDTH,
    }
    return templates


def _record(entry: Entry) -> dict[str, Any]:
    """What a gene is found and filtered by."""
    gene = entry.gene
    transcripts = [each.id for each in gene.transcripts] + [each.id for each in entry.known]
    return {
        "names": " ".join([gene.id, *transcripts, entry.name]),
        "seqid": gene.seqid,
        "start": gene.start + 1,
        "end": gene.end,
        "traits": filters.traits(entry),
        "measures": filters.measures(entry),
    }


def _packed(items: Sequence[object]) -> str:
    text = json.dumps(items, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()
