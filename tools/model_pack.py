from pathlib import Path

from pasif_micro.interface.common import part_output
from pasif_micro.interface.declaration import JSON, MODEL, Input, Output
from pasif_micro.interface.microtool import microtool


@microtool(
    "model-pack",
    "Join trained parts into one model file",
    "model-pack net.pasif graph.pasif ranker.pasif -o species.pasif",
    Input(
        "parts", "Trained parts", "Or whole models.", format=MODEL, positional=True, multiple=True
    ),
    part_output("Model"),
    Output("summary", "Each part's settings and provenance", format=JSON),
)
def tool(parts: tuple[Path, ...], output: Path, summary: Path | None) -> None:
    """The graph search needs sensors and graph weights, and is better with a ranker. Hill-climbing
    needs a BSSM, an IMM and an objective. Parts that do not belong together are refused.
    """
    import json

    from pasif_micro.formats.files import write_text
    from pasif_micro.model.model import Model

    model = Model.load(*parts)
    model.save(output)
    if summary:
        described = {
            name: {"settings": part.settings, "provenance": part.provenance}
            for name, part in sorted(model.parts.items())
        }
        write_text(summary, json.dumps(described, indent=2) + "\n")
