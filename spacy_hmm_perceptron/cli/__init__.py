"""The `spacy-hmm-perceptron` command."""

import gc
import io
import logging
import os
import signal
import sys
from typing import Any

import typer
from typer.core import TyperGroup

from ..errors import UserError
from ..workflows.console import print_message
from .align import run_align, run_project_tags
from .classes import run_classes
from .convert import run_convert
from .evaluate import run_evaluate
from .tag import run_tag
from .train import run_train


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


@app.callback()
def show_help() -> None:
    """Train, run and evaluate averaged-perceptron and HMM taggers for spaCy."""


app.command("convert")(run_convert)
app.command("train")(run_train)
app.command("tag")(run_tag)
app.command("evaluate")(run_evaluate)
app.command("classes")(run_classes)
app.command("align")(run_align)
app.command("project-tags")(run_project_tags)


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
    gc.freeze()  # The imported modules need not be scanned at every collection.
    app(prog_name="spacy-hmm-perceptron")
