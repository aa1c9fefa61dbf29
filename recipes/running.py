"""What the recipes share: stages that are run by name, and networks that resume."""

import argparse
import logging
from collections.abc import Callable, Mapping
from pathlib import Path

from pasif_micro.model.model import Model
from pasif_micro.training.net.part import NetOptions, train_network
from pasif_micro.training.stages import Stages
from pasif_micro.training.training_set import Member


def run_stages(description: str, stages: Mapping[str, Callable[[Path, Path], object]]) -> None:
    """Each stage takes the folder of data, and the one for work."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("stages", nargs="*", help=", ".join(stages))
    parser.add_argument("--losses", action="store_true", help="print the loss of each step")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("pasif_micro").setLevel(logging.DEBUG if arguments.losses else logging.INFO)
    arguments.work.mkdir(parents=True, exist_ok=True)
    for name in arguments.stages or stages:
        stages[name](arguments.data, arguments.work)


def trained(path: Path, members: list[Member], options: NetOptions) -> Model:
    if not path.exists():
        stages = Stages(path.parent, [path.name, options.described()])
        train_network(members, members, options, stages).save(path)
        stages.clear()
    return Model.load(path)
