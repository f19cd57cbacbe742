"""The `spacy-hmm-perceptron` command."""

import atexit
import gc
import io
import logging
import os
import signal
import sys
from importlib.metadata import version
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from ..errors import UserError
from ..workflows.console import print_message
from .align import run_align, run_project_tags
from .classes import run_classes
from .compile import run_compile
from .convert import run_convert
from .evaluate import run_evaluate
from .help import PlainHelpCommand
from .tag import run_tag
from .train import run_train

_PROGRAM_NAME = "spacy-hmm-perceptron"
_GC_THRESHOLD = 200_000


class ErrorHandlingGroup(TyperGroup):
    """Ends every command's expected failures with one line and an exit code."""

    def invoke(self, ctx: Any) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except BrokenPipeError:
            # The reader closed the pipe, as `head` does. Exit as SIGPIPE would have.
            _discard_stdout()
            raise typer.Exit(128 + 13) from None
        except KeyboardInterrupt:
            print_message("interrupted")
            raise typer.Exit(128 + signal.SIGINT) from None
        except OSError as error:
            location = f"{error.filename}: " if error.filename else ""
            print_message(f"error: {location}{error.strerror or error}")
            try:
                sys.stdout.flush()
            except OSError:
                _discard_stdout()
            raise typer.Exit(1) from None
        except UserError as error:
            print_message(f"error: {str(error).strip()}")
            raise typer.Exit(1) from None


class _MessageHandler(logging.Handler):
    """Prints the package's log records, such as the notice that kernels are being compiled."""

    def emit(self, record: logging.LogRecord) -> None:
        print_message(record.getMessage())


def _discard_stdout() -> None:
    """Otherwise Python tries the failed write again at exit, and prints the exception."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


app = typer.Typer(
    cls=ErrorHandlingGroup,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(_PROGRAM_NAME, version(_PROGRAM_NAME))
        raise typer.Exit


@app.callback()
def accept_global_options(
    show_version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Show the version and exit."
        ),
    ] = False,
) -> None:
    """Train a tokenizer, a tagger and a lemmatizer for spaCy, and annotate text with them."""


for command in (
    run_train,
    run_tag,
    run_evaluate,
    run_convert,
    run_classes,
    run_align,
    run_project_tags,
    run_compile,
):
    name = command.__name__.removeprefix("run_").replace("_", "-")
    summary = (command.__doc__ or "").partition("\n\n")[0]
    app.command(name, cls=PlainHelpCommand, summary=summary)(command)


def main() -> None:
    """Run the command in `sys.argv`."""
    logger = logging.getLogger("spacy_hmm_perceptron")
    logger.setLevel(logging.INFO)
    logger.addHandler(_MessageHandler())
    logger.propagate = False
    # Ending by exception lets half-written output be removed.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    # Importing and loading make half a million objects, and hardly any garbage.
    gc.set_threshold(_GC_THRESHOLD)
    atexit.register(gc.freeze)
    app(prog_name=_PROGRAM_NAME)
