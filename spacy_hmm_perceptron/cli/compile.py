"""The arguments of `compile`."""

from typing import Annotated

import typer

lazy from ..workflows.compile.run import compile_kernels


def run_compile(
    model: Annotated[
        str | None,
        typer.Argument(
            metavar="MODEL", help="Compile only what annotating with this pipeline needs."
        ),
    ] = None,
) -> None:
    """Compile the kernels on all cores, so that no later run waits for them."""
    compile_kernels(model)
