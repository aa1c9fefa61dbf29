"""The report: one HTML page that needs no other file."""

import base64
import gzip
import json
from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from pasif_micro import __version__
from pasif_micro.evaluation import report_figures as figures
from pasif_micro.evaluation.metrics import RULES, evaluate, loci_of
from pasif_micro.evaluation.report_drawing import WIDTH, draw
from pasif_micro.evaluation.report_genes import EVENT_MEANINGS, Entry, entry_of, in_words
from pasif_micro.genes import Gene

PAGE_SIZE = 25


def report_page(genes: Sequence[Gene], reference: Sequence[Gene] | None, title: str) -> str:
    known = {structure for locus in loci_of(reference or ()) for structure in locus}
    entries = [entry_of(gene, known if reference else None) for gene in genes]
    entries.sort(key=lambda entry: entry.interest, reverse=True)
    templates = _templates()
    card = templates.get_template("gene.html").module.card  # type: ignore[attr-defined]
    cards = [card(entry, draw(entry)) for entry in entries]
    return templates.get_template("report.html").render(
        title=title,
        version=__version__,
        totals=figures.totals(entries),
        charts=figures.charts(entries),
        accuracy=evaluate(genes, reference) if reference else None,
        calibration=figures.calibration(entries),
        events=[event for event in EVENT_MEANINGS if any(event in e.events for e in entries)],
        gene_count=len(entries),
        first_cards=cards[:PAGE_SIZE],
        catalogue=_catalogue(entries, cards),
    )


def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("pasif_micro.evaluation"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"in_words": in_words, "thousands": "{:,}".format}
    templates.globals |= {
        "RULES": RULES,
        "EVENT_MEANINGS": EVENT_MEANINGS,
        "PAGE_SIZE": PAGE_SIZE,
        "WIDTH": WIDTH,
    }
    return templates


def _catalogue(entries: Sequence[Entry], cards: Sequence[str]) -> str:
    """Every gene's card, packed: a browser is slow to lay out thousands, but quick to unpack."""
    records = [
        {
            "names": " ".join([entry.gene.id, *(t.id for t in entry.gene.transcripts), entry.name]),
            "seqid": entry.gene.seqid,
            "start": entry.gene.start + 1,
            "end": entry.gene.end,
            "events": sorted(entry.events),
            "card": card,
        }
        for entry, card in zip(entries, cards, strict=True)
    ]
    return base64.b64encode(gzip.compress(json.dumps(records).encode(), 6, mtime=0)).decode()
