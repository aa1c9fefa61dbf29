"""Command lines from declarations, with the suite's one error boundary."""

import atexit
import gc
import logging
import math
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from pasif_micro import __version__
from pasif_micro.errors import PasifError, UsageError, file_problem, log
from pasif_micro.interface.declaration import (
    ANNOTATION,
    FASTA,
    Choice,
    Flag,
    Format,
    Input,
    Integer,
    Number,
    Output,
    Parameter,
    Text,
    Threads,
    Tool,
)

_CONTEXT = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
_OUTPUTS, _EVERYDAY, _ADVANCED = "Outputs", "Inputs and options", "Advanced options"
_READABLE = click.Path(exists=True, dir_okay=False, path_type=Path)
_version = click.version_option(__version__, message="pasif-micro %(version)s")


class _Option(click.Option):
    def __init__(self, parameter: Parameter, names: Sequence[str], **settings: Any) -> None:
        super().__init__(names, **settings)
        self.heading = _heading(parameter)


class _Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {_OUTPUTS: [], _EVERYDAY: [], _ADVANCED: []}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (row := option.get_help_record(ctx)):
                groups.setdefault(getattr(option, "heading", _EVERYDAY), []).append(row)
        for heading, rows in groups.items():
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)


def _heading(parameter: Parameter) -> str:
    """Outputs are listed apart, so that nobody takes one for an input."""
    if isinstance(parameter, Output):
        return _OUTPUTS
    if parameter.only_with:
        return f"Options for {parameter.only_with}"
    return _ADVANCED if parameter.advanced else _EVERYDAY


def suite_of(tools: Sequence[Tool]) -> click.Group:
    group = click.Group(
        "pasif",
        commands=[command_for(tool) for tool in tools],
        help="Predict protein-coding genes and their isoforms from DNA. Each command is also an "
        "executable of its own.",
        epilog="\b\nExample:\n  pasif isoform-search genome.fa -o genes.gff3",
        context_settings=_CONTEXT,
    )
    return _version(group)


def command_for(tool: Tool) -> click.Command:
    files = [p for p in tool.parameters if isinstance(p, Input) and p.positional]
    has_manifest = any(parameter.name == "manifest" for parameter in tool.parameters)
    arguments = [f"{p.name.upper()}: {_help(p)}" for p in files]
    return _version(
        _Command(
            tool.name,
            params=[_click_parameter(parameter, has_manifest) for parameter in tool.parameters],
            callback=lambda **values: _guarded(tool, values),
            help="\n\n".join([f"{tool.summary}.", tool.description, *arguments]),
            short_help=tool.summary,
            epilog=f"\b\nExample:\n  {tool.example}",
            context_settings=_CONTEXT,
        )
    )


def _help(parameter: Parameter) -> str:
    label = parameter.label
    if isinstance(parameter, Input | Output) and not getattr(parameter, "formats", None):
        label += f" ({parameter.format.label})"
    text = f"{label}. {parameter.help}".strip()
    if isinstance(parameter, Output):
        text = f"Where to write: {text}"
        if parameter.is_main and not parameter.needs_name:
            text += " The default is standard output."
    if isinstance(parameter, Choice):
        text += "".join(f" {value}: {meaning}." for value, meaning in parameter.options.items())
    return text


def _click_parameter(parameter: Parameter, has_manifest: bool) -> click.Parameter:
    names = [f"--{parameter.name}", parameter.keyword]
    settings: dict[str, Any] = {"help": _help(parameter), "required": parameter.required}
    match parameter:
        case Input(positional=True, multiple=multiple):
            return click.Argument(
                [parameter.keyword],
                type=_READABLE,
                nargs=-1 if multiple else 1,
                required=not has_manifest,
            )
        case Input(multiple=multiple):
            settings |= {"type": _READABLE, "multiple": multiple}
        case Output(numbered=numbered):
            names += ["-o"] * parameter.is_main
            path = click.Path(
                dir_okay=numbered, file_okay=not numbered, readable=False, path_type=Path
            )
            settings |= {"type": path, "required": parameter.needs_name}
        case Choice(options=options):
            settings["type"] = click.Choice(list(options))
        case Integer(minimum=None, maximum=None):
            settings |= {"type": int, "metavar": "N"}
        case Number(minimum=None, maximum=None):
            settings |= {"type": float, "metavar": "X"}
        case Integer(minimum=minimum, maximum=maximum):
            settings |= {"type": click.IntRange(minimum, maximum), "metavar": "N"}
        case Number(minimum=minimum, maximum=maximum):
            settings |= {"type": click.FloatRange(minimum, maximum), "metavar": "X"}
        case Threads():
            settings |= {"type": click.IntRange(1), "metavar": "N"}
        case Flag():
            settings["is_flag"] = True
    if isinstance(parameter, Choice | Integer | Number | Text) and parameter.default is not None:
        settings |= {"default": parameter.default, "show_default": True}
    return _Option(parameter, names, **settings)


def _skip_the_last_collection() -> None:
    """It only costs time, but without it PyTorch's Triton prints a page about leaks."""
    if "triton" not in sys.modules:
        gc.freeze()


def _guarded(tool: Tool, values: dict[str, Any]) -> None:
    """Exit with 1 for bad data, 2 for bad usage, and 128 plus the signal's number for a signal."""
    # The tools make their own threads; a BLAS pool would only spin, and change the last digits.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # PyTorch's threads would spin for milliseconds, in the way of the very thread they wait for.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    # The network's thread wants the GIL briefly and often, and would wait 5 ms each time.
    sys.setswitchinterval(5e-5)
    gc.set_threshold(100_000, 50)  # the tools make many small objects, and hardly any cycles
    atexit.register(_skip_the_last_collection)
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter(f"{tool.name}: %(message)s"))
    log.handlers, log.propagate = [handler], False
    log.setLevel(logging.INFO)
    for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        _run(tool, values)
    except UsageError as error:
        raise click.UsageError(str(error)) from error
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except BrokenPipeError:
        sys.exit(141)
    except Exception as error:
        if os.environ.get("PASIF_DEBUG"):
            raise
        log.error(f"error: {_explanation(error)}")
        sys.exit(1)


def _explanation(error: Exception) -> str:
    if isinstance(error, PasifError):
        return str(error)
    if isinstance(error, OSError):
        return file_problem(error)
    if isinstance(error, MemoryError):
        return "out of memory; use fewer --threads, or ask for more memory"
    return f"unexpected {error!r:.300}; please report it, with the output under PASIF_DEBUG=1"


def _run(tool: Tool, values: dict[str, Any]) -> None:
    from pasif_micro.formats.staging import Staging, refuse_overwriting
    from pasif_micro.running import available_cores

    by_name = {parameter.name: values[parameter.keyword] for parameter in tool.parameters}
    if sum(by_name[name] is not None for name in tool.one_of) > 1:
        raise UsageError("give only one of " + " and ".join(f"--{n}" for n in tool.one_of))
    for name, value in by_name.items():
        if isinstance(value, float) and not math.isfinite(value):
            raise UsageError(f"--{name} must be a finite number")
    if "threads" in values:
        values["threads"] = values["threads"] or available_cores()
    outputs = [parameter for parameter in tool.parameters if isinstance(parameter, Output)]
    refuse_overwriting(list(_input_paths(tool, values)), [values[o.keyword] for o in outputs])
    _refuse_replacing_evidence(tool, values, outputs)
    with Staging() as staging:
        # The main output appears last, so that it vouches for the others.
        for output in sorted(outputs, key=lambda output: output.is_main):
            path = values[output.keyword]
            if output.numbered:
                values[output.keyword] = staging.folder(path)
            elif path is not None or output.is_main:
                values[output.keyword] = staging.file(None if str(path) == "-" else path)
        tool.run(**values)
        staging.publish()


def _input_paths(tool: Tool, values: dict[str, Any], only: Format | None = None) -> Iterator[Path]:
    for parameter in tool.parameters:
        if isinstance(parameter, Input) and only in (None, parameter.format):
            value = values[parameter.keyword]
            yield from filter(None, value if parameter.multiple else [value])


def _refuse_replacing_evidence(tool: Tool, values: dict[str, Any], outputs: list[Output]) -> None:
    """Other annotators read their --proteins, so users give it files that they mean to keep."""
    from pasif_micro.formats.own_fasta import is_own_fasta
    from pasif_micro.formats.staging import is_stream

    genes = [*_input_paths(tool, values, ANNOTATION), *filter(None, [values["output"]])]
    for output in outputs:
        path = values[output.keyword]
        is_replaced = output.format == FASTA and path and path.exists() and not is_stream(path)
        if is_replaced and not is_own_fasta(path, genes):
            raise UsageError(
                f"--{output.name} is an output, and {path} does not look like this tool's own "
                "result; choose another name, or delete that file first. Aligned proteins go to "
                "--evidence"
            )
