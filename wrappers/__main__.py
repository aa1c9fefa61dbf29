import sys

import click

from wrappers.files import ROOT, generated_files, stale_files


@click.command()
@click.option("--check", is_flag=True, help="Change nothing, and fail if a file is out of date.")
def main(check: bool) -> None:
    """Write cwl/, galaxy/ and docs/tools.md from the declarations in tools/."""
    wanted = generated_files()
    stale = stale_files(wanted)
    for name in stale:
        click.echo(name)
    if check:
        sys.exit("these files are out of date; run: python -m wrappers" if stale else 0)
    for name in stale:
        path = ROOT / name
        if name in wanted:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(wanted[name], encoding="utf-8")
        else:
            path.unlink()


main(prog_name="python -m wrappers")
