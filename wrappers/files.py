"""Which files are generated, and which of them differ from the checkout."""

from collections.abc import Mapping
from pathlib import Path

from pasif_micro.tools import all_tools
from wrappers import cwl, cwl_tests, galaxy_macros, galaxy_tool, galaxy_workflow, reference
from wrappers.cases import TOOL_CASES
from wrappers.text import yaml_text
from wrappers.workflows import WORKFLOWS

ROOT = Path(__file__).parent.parent
_OWNED = (
    *("cwl/tests/*", "cwl/tools/*", "cwl/workflows/*"),
    *("galaxy/*.xml*", "galaxy/tool-data/*", "galaxy/workflows/*.yml"),
)
_GENOMES = "tool-data/all_fasta.loc"


def generated_files() -> dict[str, str]:
    """The text of each file, by its path in the checkout."""
    tools = all_tools()
    cases = [case for each in TOOL_CASES.values() for case in each]
    built_in = {str(case.inputs["genome"]) for case in cases if case.built_in_genome}
    files = {
        "docs/tools.md": reference.page(tools),
        "galaxy/macros.xml": galaxy_macros.macros(),
        "galaxy/tool_conf.xml": galaxy_macros.tool_panel(tools),
        "galaxy/tool_data_table_conf.xml.sample": galaxy_macros.genome_table(_GENOMES),
        f"galaxy/{_GENOMES}.sample": galaxy_macros.genome_rows([]),
        "galaxy/tool_data_table_conf.xml.test": galaxy_macros.genome_table(
            f"${{__HERE__}}/{_GENOMES}.test"
        ),
        f"galaxy/{_GENOMES}.test": galaxy_macros.genome_rows(sorted(built_in)),
    }
    documents = cwl_tests.suite()
    for tool in tools:
        files[f"galaxy/{tool.name}.xml"] = galaxy_tool.wrapper(tool, TOOL_CASES.get(tool.name, ()))
        documents[f"cwl/tools/{tool.name}.cwl"] = cwl.command_line_tool(tool)
    for workflow in WORKFLOWS:
        stem = f"galaxy/workflows/{workflow.name}"
        documents[f"{stem}.gxwf.yml"] = galaxy_workflow.workflow(workflow)
        documents[f"{stem}.gxwf-tests.yml"] = galaxy_workflow.tests(workflow)
        documents[f"cwl/workflows/{workflow.name}.cwl"] = cwl.workflow(workflow)
    return files | {name: yaml_text(document) for name, document in documents.items()}


def stale_files(wanted: Mapping[str, str]) -> list[str]:
    """Files that are missing, different, or left over from something that no longer exists."""
    present = {path.relative_to(ROOT).as_posix() for glob in _OWNED for path in ROOT.glob(glob)}
    return sorted(name for name in present | set(wanted) if _text_of(name) != wanted.get(name))


def _text_of(name: str) -> str | None:
    path = ROOT / name
    return path.read_text(encoding="utf-8") if path.exists() else None
