"""The manual's commands run as written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import DATA, ROOT


@pytest.mark.parametrize(
    "page", ["tutorial.md", "training.md", "evidence.md", "export.md", "report.md"]
)
def test_examples_run(page, tmp_path):
    (tmp_path / "test-data").symlink_to(DATA)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    blocks = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)
    assert blocks
    for language, code in blocks:
        runner = ["bash", "-ec"] if language == "sh" else [sys.executable, "-c"]
        subprocess.run([*runner, code], cwd=tmp_path, env=os.environ | {"PATH": path}, check=True)


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\(([^):#]+)[)#]", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
