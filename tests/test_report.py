"""isoform-report: its figures, and the page in a browser."""

import re
import shutil
from dataclasses import replace

import pytest
from lxml import html
from playwright.sync_api import expect, sync_playwright
from support import DATA, SMALL_GENES, refusal, run

from pasif_micro.evaluation.report import PAGE_SIZE, report_page
from pasif_micro.evaluation.report_drawing import WIDTH, draw
from pasif_micro.evaluation.report_genes import EVENT_MEANINGS, entry_of
from pasif_micro.events import EVENTS
from pasif_micro.formats.gene_writer import write_genes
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
    assert totals(page)[:3] == ["2 genes", "4 isoforms", "1 50.0% genes with an alternative"]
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
    primary, alternative = (drawing.shapes for drawing in draw(entry))
    assert primary.gained == primary.lost == alternative.lost == ""
    assert int(re.match(r"M(\d+)", alternative.gained)[1]) > WIDTH * 2 / 3


def test_a_long_intron_leaves_room_for_the_exons():
    ((shapes, _),) = draw(entry_of(gene("a", (((0, 150), (100_000, 100_150)), 0.9)), None))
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


def changed(one, attributes=None, **fields):
    """The gene with other fields in its primary."""
    primary = replace(one.primary, attributes=attributes or {}, **fields)
    return replace(one, transcripts=(primary, *one.transcripts[1:]))


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    """The report of four genes with evidence, beside a reference."""
    folder = tmp_path_factory.mktemp("varied")
    with_utrs = ((700, 800), (950, 1090), (1200, 1260), (1400, 1600))
    some = {"intron_reads": ["12", "0", "0"], "intron_proteins": ["0", "1", "0"]}
    every, none = ({"intron_reads": [n, n], "intron_proteins": ["0", "0"]} for n in "30")
    genes = [
        changed(gene("minus", (THREE_EXONS, 0.9), strand="-", offset=1000), some, exons=with_utrs),
        changed(gene("partial", (THREE_EXONS, 0.6), offset=2000), every, has_stop=False),
        changed(gene("lone", (THREE_EXONS, 0.5), offset=3000), none),
        replace(
            gene("single", (((0, 900),), 0.3), offset=4000), attributes={"repeat_overlap": ["1"]}
        ),
    ]
    reference = [
        gene("same", (SKIPPED, None), (THREE_EXONS, None), strand="-", offset=1000),
        gene(MARKUP, (SKIPPED, None), offset=2000),
        gene("opposite", (THREE_EXONS, None), strand="-", offset=3000),
        gene("in_intron", (((100, 190),), None), offset=3000),
    ]
    write_genes(folder / "genes", genes)
    write_genes(folder / "reference", reference)
    return run("isoform-report", folder / "genes", "--reference", folder / "reference")


def test_shares_and_sizes(varied):
    assert set(totals(varied)) >= {
        *("1 25.0% single-exon genes", "1 25.0% partial genes", "1 25.0% genes in repeats"),
        *("1 25.0% genes with a UTR", "4 57.1% supported introns"),
    }

    def filled(title):
        return {
            label: counts for label, counts in chart(varied, title).items() if set(counts) != {"0"}
        }

    assert filled("Gene length") == {
        "under 500": ["2", "4"],
        "500 to 999": ["2", "0"],
        "median": ["490", "490"],
    }
    assert filled("Exons a gene")["4"] == ["1", "0"]
    assert filled("Exon length")["100 to 199"] == ["2", "0"]
    assert filled("Intron length")["100 to 199"] == ["7", "2"]
    assert filled("Evidence") == {"all introns": ["1"], "some introns": ["1"], "no intron": ["1"]}


def test_the_reference_is_drawn_where_it_shares_coding_bases(varied):
    assert [(row[0], row[-1]) for row in rows(varied, "//article") if row[2] == "reference"] == [
        ("same.2", "the CDS of isoform 1"),
        ("same.1", "not predicted"),
        (f"{MARKUP}.1", "not predicted"),
    ]


def test_a_reference_gene_with_many_transcripts_shows_the_match_and_counts_the_rest():
    others = [(((n, 90), (400, 490)), None) for n in range(20)]
    page = report_page(
        [gene("a", (THREE_EXONS, 0.9))], [gene("r", *others, (THREE_EXONS, None))], ""
    )
    assert rows(page, "//article")[1][0] == "r.21"
    assert "The reference has 13 more here." in page


@pytest.mark.parametrize("reads", [["1"], ["1", "many"]])
def test_counts_that_do_not_fit_the_introns_are_refused(reads, tmp_path):
    write_genes(tmp_path / "g", [changed(gene("a", (THREE_EXONS, 0.9)), {"intron_reads": reads})])
    assert "line 3: intron_reads must be" in refusal("isoform-report", tmp_path / "g")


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
    page.locator("select[name=Isoforms]").select_option("skipped exon")
    expect(status).to_have_text("Genes 1 to 1 of 1.")


def test_filters_in_a_browser(browse, varied):
    page = browse(varied)

    def check(*names):
        expect(page.locator("article h3")).to_have_text([re.compile(f"^{n} ") for n in names])

    for settings, names in [
        ({"Splicing": "single-exon"}, ["single"]),
        ({"Ends": "partial"}, ["partial"]),
        ({"Repeats": "mostly in repeats"}, ["single"]),
        ({"Support": "some introns"}, ["minus"]),
        ({"Support": "no intron"}, ["lone"]),
        ({"Reference": "has another CDS"}, ["partial"]),
        ({"Reference": "has no gene here", "Probability from": "0.5"}, ["lone"]),
        ({"Probability from": "0.5", "Probability to": "0.6"}, ["partial", "lone"]),
        ({"Gene length from": "900", "Exons to": "3"}, ["single"]),
        ({"An exon's length to": "60"}, ["minus", "partial", "lone"]),
        ({"An intron's length from": "150"}, ["minus"]),
        ({"Find": "same.1"}, ["minus"]),
    ]:
        for label, value in settings.items():
            if (menu := page.locator(f'select[name="{label}"]')).count():
                menu.select_option(value)
            else:
                page.get_by_label(label).fill(value)
        check(*names)
        page.get_by_role("button", name="Clear").click()
        check("minus", "partial", "lone", "single")
    expect(page.locator("img")).to_have_count(0)


def test_utrs_support_and_the_reference_are_drawn_in_a_browser(browse, varied):
    card = browse(varied).locator("article").first
    ours, theirs = card.locator("tr").nth(1), card.locator("tr.known").first
    utrs, coding, supported, unsupported = (
        ours.locator(f".{kind}").bounding_box()
        for kind in ("exons", "coding", "supported", "unsupported")
    )
    assert utrs["height"] < coding["height"] / 2 and utrs["width"] > coding["width"]
    assert theirs.locator(".coding").bounding_box()["x"] == pytest.approx(coding["x"])
    # On the minus strand, the last intron of the file's lists is drawn first.
    assert unsupported["x"] < supported["x"]
    expect(ours.locator("text")).to_have_text(["0/1", "12/0"])
    expect(ours.get_by_title("0/0, 0/1, 12/0")).to_have_text("2 of 3")


def test_names_stay_text_in_a_browser(browse):
    page = browse(report_page([gene(MARKUP, (THREE_EXONS, 0.9), seqid=MARKUP)], None, MARKUP))
    expect(page.locator("article h3")).to_contain_text(f"{MARKUP} {MARKUP}:1-490")
    expect(page).to_have_title(MARKUP)
    expect(page.locator("img")).to_have_count(0)
