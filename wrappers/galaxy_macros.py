"""What all Galaxy wrappers share, and the tool panel that lists them."""

from collections.abc import Sequence

from pasif_micro import __version__
from pasif_micro.interface.declaration import Tool
from wrappers.text import Element, element, xml_text

VERSION_SUFFIX = "0"  # raise it when a wrapper changes and the package's version does not
_PROFILE = "25.1"
_TORCH_VERSION = "2.13.0"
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
