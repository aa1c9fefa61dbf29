"""What all Galaxy wrappers share, and the tool panel that lists them."""

from collections.abc import Sequence

from pasif_micro import __version__
from pasif_micro.interface.declaration import Tool
from wrappers.galaxy_layout import BUILT_IN
from wrappers.text import NOTICE, Element, element, xml_text

VERSION_SUFFIX = "0"  # raise it when a wrapper changes and the package's version does not
_PROFILE = "25.1"
_GENOME_TABLE = "all_fasta"
_TORCH_VERSION = "2.14.1"  # the latest on conda-forge
_EDAM_TOPICS = ("topic_0114", "topic_3320")  # gene structure, RNA splicing
_EDAM_OPERATION = "operation_2454"  # gene prediction
_CITATIONS = (
    """@unpublished{sparks_pasif,
                author = {Sparks, Michael E.},
                title = {PASIF: Prediction of Alternatively Spliced IsoForms},
                note = {Manuscript. It describes the method that pasif-micro builds on.}
            }""",
    """@unpublished{bayer_davydov,
                author = {Bayer, Ross and Davydov, Konstantin},
                title = {Splice Site Prediction using Multiple Sequence Alignment},
                year = {2005},
                note = {Project report, CS229, Stanford University.}
            }""",
)


def macros() -> str:
    return xml_text(
        element(
            "macros",
            element("token", __version__, name="@TOOL_VERSION@"),
            element("token", VERSION_SUFFIX, name="@VERSION_SUFFIX@"),
            element("token", _PROFILE, name="@PROFILE@"),
            _macro(
                "requirements",
                element(
                    "requirements", _package("pasif-micro", "@TOOL_VERSION@"), element("yield")
                ),
            ),
            _macro("pytorch", _package("pytorch", _TORCH_VERSION)),
            _macro(
                "edam",
                element("edam_topics", *(element("edam_topic", term) for term in _EDAM_TOPICS)),
                element("edam_operations", element("edam_operation", _EDAM_OPERATION)),
            ),
            _macro(BUILT_IN, _built_in_genome()),
            _macro("quotable_text", *_quotable_text()),
            _macro(
                "citations",
                element("citations", *(element("citation", c, type="bibtex") for c in _CITATIONS)),
            ),
        )
    )


def _macro(name: str, *content: Element) -> Element:
    return element("xml", *content, name=name)


def _package(name: str, version: str) -> Element:
    return element("requirement", name, type="package", version=version)


def _built_in_genome() -> Element:
    message = "This server has no built-in genome; take one from your history"
    return element(
        "param",
        element(
            "options",
            element("filter", type="sort_by", column=2),
            from_data_table=_GENOME_TABLE,
        ),
        element("validator", type="no_options", message=message),
        name=BUILT_IN,
        type="select",
        label="Built-in genome",
    )


def genome_table(location: str) -> str:
    """Galaxy's usual table of built-in genomes, with its rows in the file at `location`."""
    table = element(
        "table",
        element("columns", "value, dbkey, name, path"),
        element("file", path=location),
        name=_GENOME_TABLE,
        comment_char="#",
    )
    return xml_text(element("tables", table))


def genome_rows(names: Sequence[str]) -> str:
    """These files of test-data/ as built-in genomes."""
    rows = [f"{name}\t{name}\t{name}\t${{__HERE__}}/../test-data/{name}\n" for name in names]
    return "".join([f"# {NOTICE}\n# Columns, with tabs between: value, dbkey, name, path\n", *rows])


def _quotable_text() -> list[Element]:
    """Text goes between single quotes, so only that quote needs escaping."""
    valid = element("valid", element("remove", value="'"), initial="string.printable")
    mapping = element("mapping", element("add", source="'", target="'\"'\"'"), initial="none")
    message = "Use only letters without accents, digits, spaces and punctuation"
    return [
        element("sanitizer", valid, mapping),
        element("validator", "^[ -~]*$", type="regex", message=message),
    ]


def tool_panel(tools: Sequence[Tool]) -> str:
    entries = [element("tool", file=f"{tool.name}.xml") for tool in tools]
    section = element("section", *entries, id="pasif", name="Genes and isoforms (PASIF)")
    return xml_text(element("toolbox", section, tool_path="${tool_conf_dir}"))
