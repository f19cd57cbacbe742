"""The layout of `--help`."""

import re
from typing import Any

from typer.core import TyperArgument, TyperCommand

_PYTHON_TYPE = re.compile(r" <(list\[)?(\w+)( range)?]?>")
_TYPE_NAMES = frozendict(str="TEXT", int="N", path="PATH")


def _rename_type(match: re.Match[str]) -> str:
    return f" {_TYPE_NAMES.get(match[2].lower(), match[2].upper())}"


class PlainHelpCommand(TyperCommand):
    """Shows `TEXT`, `N` and `PATH` in place of Python's types, and no type for an argument."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                is_argument = isinstance(parameter, TyperArgument)
                name = _PYTHON_TYPE.sub("" if is_argument else _rename_type, record[0])
                sections["Arguments" if is_argument else "Options"].append((name, record[1]))
        for title, rows in sections.items():
            with formatter.section(title):
                formatter.write_dl(rows)
