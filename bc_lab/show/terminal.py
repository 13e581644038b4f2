"""Results in the terminal, on about one screen. Users' text is printed as text, never as markup."""

from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bc_core.command import printable
from bc_lab.read.table import counted
from bc_lab.show import tables
from bc_lab.show.tables import Grid, Results

MOST_NOTES = 12
MOST_TERMS = 8


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line), flush=True)


def print_table(grid: Grid) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for i, name in enumerate(grid.heading):
        table.add_column(
            Text(printable(name)),
            justify="left" if i < grid.text_columns else "right",
            overflow="fold",
        )
    for row in grid.rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console(force_jupyter=False)
    console.width = console.width if console.is_terminal else 200
    with console.capture() as captured:
        console.print(table)
    print(captured.get())


def print_table_notes(warnings: list[str], notes: list[str]) -> None:
    """What is known before training, so that a wrong label shows before the wait."""
    shown = (note if len(note) <= 160 else f"{note[:159]}…" for note in notes[:MOST_NOTES])
    print_lines([*(f"Warning: {warning}" for warning in warnings), *shown])
    if rest := notes[MOST_NOTES:]:
        print(f"results.json and the page have {counted(len(rest), 'more note')}.")


def print_results(results: Results) -> None:
    print_lines([tables.training_lines(results)[0], "", tables.score_heading(results)])
    print_table(tables.score_table(results))
    cuts = tables.cut_table(results)
    print_table(cuts._replace(rows=[row for row in cuts.rows if row[0] == results["recommended"]]))
    if (odds := tables.odds_table(results, MOST_TERMS)).rows:
        print_table(odds)
    print_lines([odds.note, "", tables.top_features(results)])
    print_lines(warning for model in results["models"].values() for warning in model["warnings"])


def print_verdict(results: Results, table_warnings: list[str]) -> None:
    verdict = " ".join(results["verdict"])
    if table_warnings:
        verdict += (
            f" But first see the {'warnings' if table_warnings[1:] else 'warning'} at the top."
        )
    print_lines(["", verdict])
