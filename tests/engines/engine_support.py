"""What the engine checks share. `.ci/engines` sets the environment that they need."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from markupsafe import escape

from pasif_micro.prediction.transcripts import id_word
from pasif_micro.tools import all_tools
from wrappers import cases
from wrappers.files import ROOT
from wrappers.workflows import WORKFLOWS

DATA = ROOT / "test-data"
INSTALL = Path(sys.executable).parent
GALAXY_BIN = Path(os.environ["ENGINES_HOME"], "galaxy/bin")
TOIL_BIN = Path(os.environ["ENGINES_HOME"], "toil/bin")
# Engines clear a job's environment, and another BLAS kernel changes a model's last digits.
PRESERVED = [name for name in os.environ if name.startswith(("NUMBA_", "OPENBLAS_"))]
PATIENCE = 900  # seconds; it only ends a hang

AWKWARD_TEXT = """-it's "a" $(echo ran) `echo ran` ${HOME} \\ #if"""
AWKWARD_FILE = """it's "a" $(echo ran) genome.fa"""


def run(*command, fails=False, **options):
    """A command's standard output. `fails` is what its status must say; None allows either."""
    result = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=PATIENCE, **options
    )
    assert fails in (None, bool(result.returncode)), result.stdout[-8000:] + result.stderr[-8000:]
    return result.stdout


@contextmanager
def running(*command, log, **options):
    """A server, or any process that goes on beside the test."""
    with log.open("a") as out:
        process = subprocess.Popen(list(map(str, command)), stdout=out, stderr=out, **options)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def wait_until(condition, process, log):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline, log.read_text()[-8000:]
        time.sleep(0.5)


def executables_only(folder):
    """A folder for a job's PATH, which holds the tools but not their `python`."""
    folder.mkdir()
    for tool in all_tools():
        (folder / tool.name).symlink_to(INSTALL / tool.name)
    return folder


def awkward_workflow(folder):
    """The scatter workflow with a case full of shell syntax. Its genome is put in `folder`."""
    folder.mkdir(exist_ok=True)
    shutil.copy(DATA / cases.ANNOTATE_GENOME.inputs["genome"], folder / AWKWARD_FILE)
    texts = {"id_prefix": AWKWARD_TEXT, "title": AWKWARD_TEXT}
    inputs = cases.ANNOTATE_GENOME.inputs | texts | {"genome": AWKWARD_FILE, "pieces": 1}
    outputs = {
        "genes": [re.escape(f"ID={id_word(AWKWARD_TEXT)}_Chr1_")],
        "report": [re.escape(f"<h1>{escape(AWKWARD_TEXT)}</h1>")],
    }
    flow = next(flow for flow in WORKFLOWS if flow.name == "annotate-genome")
    return replace(flow, case=replace(flow.case, inputs=inputs, outputs=outputs))


def model_from_one_call(folder):
    """What model-train makes of the training workflow's case."""
    job, model = cases.TRAIN_MODEL.inputs, folder / "one-call.pasif"
    run(
        *(INSTALL / "model-train", DATA / job["genome"], DATA / job["annotation"], "-o", model),
        *("--from", job["start_from"], "--steps", job["training_steps"]),
        *("--seed", job["seed"], "--threads", 1),
    )
    return model
