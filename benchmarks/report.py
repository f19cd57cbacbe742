"""Printing results as Markdown tables, and putting them in the docs."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
PAGES = (ROOT / "docs" / "benchmarks.md", ROOT / "README.md")


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Iterable[Sequence[object]]


def publish_table(table: Table, to_docs: bool) -> None:
    """Print a table. In the docs, it replaces the first one under a heading with its title."""
    rows = (table.header, ["---"] * len(table.header), *table.rows)
    text = "".join(f"| {' | '.join(map(str, cells))} |\n" for cells in rows)
    print(f"### {table.title}\n\n{text}", flush=True)
    table_pattern = re.compile(
        rf"(?m)^(#+ {re.escape(table.title)}\n(?:[^|#\n].*\n|\n)*)(?:\|.*\n)+"
    )
    for page in PAGES if to_docs else ():
        content = page.read_text(encoding="utf-8")
        page.write_text(table_pattern.sub(lambda found: found[1] + text, content), encoding="utf-8")


def format_percentages(fractions: Iterable[float]) -> list[str]:
    return [f"{100 * fraction:.2f}" for fraction in fractions]


def format_rate(words_per_second: float) -> str:
    """To three significant digits."""
    return f"{float(f'{words_per_second:.3g}'):,.0f}"
