"""One module for each microtool: its interface, and a call into the library."""

from importlib import import_module
from pkgutil import iter_modules

from pasif_micro.interface.command_line import suite_of
from pasif_micro.interface.declaration import Tool


def all_tools() -> list[Tool]:
    return [import_module(f"{__name__}.{module.name}").tool for module in iter_modules(__path__)]


def suite() -> None:
    """The entry point of `pasif`, which runs any tool by name."""
    suite_of(all_tools()).main(prog_name="pasif")
