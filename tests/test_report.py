"""isoform-report: its figures, and the page in a browser."""

import re
import shutil

import pytest
from lxml import html
from playwright.sync_api import expect, sync_playwright
from support import DATA, SMALL_GENES, refusal

from pasif_micro.evaluation.report import PAGE_SIZE, report_page
from pasif_micro.evaluation.report_drawing import WIDTH, draw
from pasif_micro.evaluation.report_genes import EVENT_MEANINGS, entry_of
from pasif_micro.events import EVENTS
from pasif_micro.genes import Gene, Transcript

CHROMIUM = shutil.which("chromium")
MARKUP = """</script><img src=x onerror="document.title='ran'">-->"""

THREE_EXONS = ((0, 90), (200, 260), (400, 490))
SKIPPED = ((0, 90), (400, 490))
LONGER_FIRST = ((0, 93), (200, 260), (400, 490))


def gene(name, *isoforms, strand="+", seqid="chr1", offset=0):
    """Each isoform is a CDS and a probability."""
    return Gene(
        name,
        tuple(
            Transcript(
                f"{name}.{number}",
                seqid,
                strand,
                tuple((start + offset, end + offset) for start, end in cds),
                probability=probability,
            )
            for number, (cds, probability) in enumerate(isoforms, 1)
        ),
    )


def rows(page, path):
    found = html.fromstring(page).xpath(f"{path}//tr[td]")
    return [[" ".join(cell.text_content().split()) for cell in row] for row in found]


def chart(page, title):
    return {label: values for label, *values in rows(page, f"//section[h3='{title}']")}


def totals(page):
    return [item.text_content() for item in html.fromstring(page).get_element_by_id("totals")]


def test_every_event_is_explained():
    assert tuple(EVENT_MEANINGS) == EVENTS


def test_totals_events_and_probabilities():
    genes = [
        gene("a", (THREE_EXONS, 1.0), (SKIPPED, 0.3), (LONGER_FIRST, 0.35)),
        gene("b", (THREE_EXONS, 0.95), offset=1000),
    ]
    page = report_page(genes, None, "Title")
    assert totals(page)[:3] == ["2 genes", "4 isoforms", "1 genes with an alternative isoform"]
    events = {name: count for name, (count,) in chart(page, "Events by kind").items()}
    assert {name for name in events if events[name] == "1"} == {"skipped exon", "alternative donor"}
    probabilities = chart(page, "Probabilities")
    assert (probabilities["0.9 to 1.0"], probabilities["0.3 to 0.4"]) == (["2", "0"], ["0", "2"])
    assert "Accuracy" not in page


def test_a_reference_adds_accuracy_and_calibration():
    genes = [gene(f"g{n}", (THREE_EXONS, 0.9), (SKIPPED, 0.1), offset=1000 * n) for n in range(4)]
    reference = [gene(f"r{n}", (THREE_EXONS, None), offset=1000 * n) for n in range(3)]
    page = report_page(genes, reference, "Title")
    accuracy = {level: figures[:3] for level, *figures in rows(page, "//div[@class='wide']")}
    assert accuracy["gene"] == ["75.0", "100.0", "85.7"]
    assert rows(page, "//table[@id='calibration']") == [
        ["Primary", "0.8 to 1.0", "4", "0.90", "0.75"],
        ["Alternative", "0.0 to 0.2", "4", "0.10", "0.00"],
    ]


def test_the_minus_strand_is_drawn_from_its_five_prime_end():
    entry = entry_of(gene("a", (THREE_EXONS, 0.9), (LONGER_FIRST, 0.2), strand="-"), None)
    assert entry.isoforms[1].events == ("alternative_acceptor",)
    primary, alternative = draw(entry)
    assert primary.gained == primary.lost == alternative.lost == ""
    assert int(re.match(r"M(\d+)", alternative.gained)[1]) > WIDTH * 2 / 3


def test_a_long_intron_leaves_room_for_the_exons():
    (shapes,) = draw(entry_of(gene("a", (((0, 150), (100_000, 100_150)), 0.9)), None))
    assert min(map(int, re.findall(r"h(\d+)", shapes.coding))) > WIDTH / 10


def test_an_added_isoform_is_compared_with_the_nearest_given_one():
    added = ((0, 93), (400, 490))
    given = [(THREE_EXONS, None), (THREE_EXONS, None), (SKIPPED, None)]
    page = report_page([gene("a", *given, (added, 0.4))], None, "Title")
    assert "1 isoforms added to those given" in totals(page)
    assert [(row[2], row[4]) for row in rows(page, "//article")] == [
        ("given", "primary"),
        ("given", "same CDS"),
        ("given", "skipped exon (\N{MINUS SIGN}60 bases)"),
        ("0.400", "alternative donor (+3 bases, from a.3)"),
    ]


def test_the_page_reads_without_scripts_styles_and_drawings():
    page = report_page([gene("a", (THREE_EXONS, 0.9), (SKIPPED, 0.3))], None, "Title")
    # As a sanitiser does: the tags go, and what was between them stays.
    stripped = re.sub(r"</?(script|style|svg|path)\b[^>]*>", "", page)
    text = html.fromstring(stripped).text_content()
    assert "{" not in text
    assert rows(stripped, "//article")[1][::2] == ["a.2", "0.300", "skipped exon (\u221260 bases)"]


def test_no_genes():
    assert "The file holds no gene." in report_page([], None, "Title")


def test_a_reference_of_another_assembly_is_refused():
    message = refusal("isoform-report", SMALL_GENES, "--reference", DATA / "zymoseptoria.gff3.gz")
    assert "use files from one assembly" in message


@pytest.fixture
def browse(tmp_path):
    """Opens a report. Any script error, or request for another file, fails the test."""
    if not CHROMIUM:
        pytest.skip("needs chromium")
    faults, path = [], tmp_path / "report.html"
    with sync_playwright() as playwright:
        no_network = "--host-resolver-rules=MAP * ~NOTFOUND"
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=[no_network]).new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request))

        def show(text):
            path.write_text(text, encoding="utf-8")
            page.goto(path.as_uri())
            page.wait_for_selector("#controls")
            return page

        yield show
    assert faults == []


def test_searching_filtering_and_paging_in_a_browser(browse):
    genes = [gene(f"g{n}", (THREE_EXONS, 0.9), offset=1000 * n) for n in range(1200)]
    genes.append(gene("spliced", (THREE_EXONS, 0.9), (SKIPPED, 0.3), seqid="chr2"))
    page = browse(report_page(genes, None, "Title"))
    headings, status = page.locator("article h3"), page.get_by_role("status")
    expect(headings).to_have_count(PAGE_SIZE)
    expect(headings.first).to_contain_text("spliced")
    assert page.locator("article .lost").bounding_box()["width"] > 20
    page.get_by_role("button", name="Next").click()
    expect(status).to_have_text("Genes 26 to 50 of 1,201.")
    for query, names in [
        ("G1199", ["g1199"]),
        ("chr1:5,001-6,001", ["g5", "g6"]),
        ("chr2", ["spliced"]),
        ("absent", []),
    ]:
        page.get_by_label("Find").fill(query)
        expect(headings).to_have_text([re.compile(f"^{name} ") for name in names])
    expect(status).to_have_text("No gene matches.")
    page.get_by_label("Find").fill("")
    page.get_by_label("Show").select_option("skipped exon")
    expect(status).to_have_text("Genes 1 to 1 of 1.")


def test_names_stay_text_in_a_browser(browse):
    page = browse(report_page([gene(MARKUP, (THREE_EXONS, 0.9), seqid=MARKUP)], None, MARKUP))
    expect(page.locator("article h3")).to_contain_text(f"{MARKUP} {MARKUP}:1-490")
    expect(page).to_have_title(MARKUP)
    expect(page.locator("img")).to_have_count(0)
