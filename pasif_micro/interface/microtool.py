"""Turn a function and its parameters into a tool that can be run."""

from collections.abc import Callable, Sequence

from pasif_micro.interface.command_line import command_for
from pasif_micro.interface.declaration import (
    Parameter,
    Tool,
)


class Executable(Tool):
    def __call__(self) -> None:
        """The entry point of the tool's executable."""
        command_for(self).main(prog_name=self.name)


def microtool(
    name: str,
    summary: str,
    example: str,
    *parameters: Parameter,
    one_of: Sequence[str] = (),
    memory_mb: int = 2048,
    needs_torch: bool = False,
) -> Callable[[Callable[..., None]], Executable]:
    """Declare a tool. The function's docstring is its description."""

    def declare(run: Callable[..., None]) -> Executable:
        lines = (run.__doc__ or "").strip().splitlines()
        return Executable(
            name=name,
            summary=summary,
            description="\n".join(line.strip() for line in lines),
            example=example,
            parameters=parameters,
            run=run,
            one_of=one_of,
            memory_mb=memory_mb,
            needs_torch=needs_torch,
        )

    return declare
