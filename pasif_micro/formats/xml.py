"""Stream the records of an XML file, without expanding or fetching any entity."""

from collections.abc import Collection, Iterator
from os.path import isfile
from typing import Any

from pasif_micro.errors import FormatError
from pasif_micro.formats.files import FilePath, open_bytes, open_text
from pasif_micro.formats.gff import MAX_COORDINATE
from pasif_micro.genes import Chain, merged

Element = Any


def is_xml(path: FilePath) -> bool:
    """Only a regular file is looked at, since a pipe can be read just once."""
    if not isfile(path):
        return False
    with open_text(path) as text:
        return text.read(200).lstrip().startswith("<")


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def records(path: FilePath, names: Collection[str], roots: dict[str, str]) -> Iterator[Element]:
    """Whole elements with these local names, each freed once the next is asked for.

    `roots` maps the root elements that may be met to a reason for refusing them, or to "".
    """
    from lxml import etree

    parser = etree.XMLPullParser(
        ("start", "end"),
        tag=[f"{{*}}{name}" for name in (*names, *roots)],
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        remove_comments=True,
        remove_pis=True,
    )
    expected = f"expected XML whose root is {next(iter(roots))}"
    rooted = False
    with open_bytes(path) as stream:
        try:
            while block := stream.read(1 << 16):
                parser.feed(block if rooted else block.lstrip())
                for event, element in parser.read_events():
                    if not rooted:
                        dtd = element.getroottree().docinfo.internalDTD
                        problem = "entities are not allowed" if dtd and dtd.entities() else ""
                        if problem := roots.get(local_name(element), expected) or problem:
                            raise FormatError(path, element.sourceline, problem)
                        rooted = True
                    elif event == "end" and local_name(element) in names:
                        yield element
                        element.clear()
                        while element.getprevious() is not None:
                            del element.getparent()[0]
                if not rooted:
                    raise FormatError(path, 1, expected)
            parser.close()
        except etree.XMLSyntaxError as error:
            problem = (
                f"the XML is cut short or damaged ({error.msg[:80]})"
                if "Start tag" not in error.msg
                else expected
            )
            raise FormatError(path, error.lineno or 1, problem) from None


def exon_chain(
    path: FilePath, parent: Element, find: str, first: str, last: str
) -> tuple[str, Chain]:
    """Exons given from 5' to 3' and counted from 1, as a strand and a chain."""
    try:
        pairs = [(int(exon.get(first)), int(exon.get(last))) for exon in parent.iterfind(find)]
        strand = "-" if pairs[0][0] > pairs[-1][1] else "+"
    except TypeError, ValueError, IndexError:
        raise FormatError(
            path, parent.sourceline, f"expected exons with a {first} and a {last}"
        ) from None
    if not all(0 < end <= MAX_COORDINATE for pair in pairs for end in pair):
        raise FormatError(path, parent.sourceline, "an exon's coordinates are out of range")
    return strand, merged((min(pair) - 1, max(pair)) for pair in pairs)
