"""Results in the terminal, on about one screen. Users' text is printed as text, never as markup."""

from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bc_core.command import printable
from bc_lab.evaluate.assess import split_of
from bc_lab.evaluate.columns import columns_read
from bc_lab.evaluate.results import Results, Suspect
from bc_lab.prepare.dataset import Dataset
from bc_lab.show import columns, findings, odds, tables
from bc_lab.show.tables import Printed
from bc_lab.wording import counted

MOST_NOTES = 12
TERMS_ON_SCREEN = 8


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line), flush=True)


def print_table(printed: Printed, with_note: bool = False) -> None:
    if printed.rows:
        print(laid_out(printed))
    if with_note:
        print_lines([printed.note, ""])


def laid_out(printed: Printed) -> str:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for i, name in enumerate(printed.heading):
        table.add_column(
            Text(printable(name)),
            justify="left" if i < printed.text_columns else "right",
            overflow="fold",
        )
    for row in printed.rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console(force_jupyter=False)
    console.width = console.width if console.is_terminal else 200
    with console.capture() as captured:
        console.print(table)
    return captured.get()


def print_table_notes(suspects: list[Suspect], data: Dataset) -> None:
    """What is known before training, so that a wrong label shows before the wait."""
    decided = columns.decisions(columns_read(data)) + columns.on_dependence(split_of(data, 0))
    notes = [*data.notes[:1], *decided, *data.notes[1:]]
    shown = (note if len(note) <= 160 else f"{note[:159]}…" for note in notes[:MOST_NOTES])
    print_lines([*(f"Warning: {warning}" for warning in findings.on_suspects(suspects)), *shown])
    if rest := notes[MOST_NOTES:]:
        print(f"results.json and the page have {counted(len(rest), 'more note')}.")


def print_results(results: Results) -> None:
    print_lines([tables.training_lines(results)[0], "", tables.score_heading(results)])
    print_table(tables.score_table(results))
    print_table(tables.cut_table(results, [results.recommended]))
    print_table(odds.odds_table(results, TERMS_ON_SCREEN, whole=False), with_note=True)
    print_lines([tables.top_features(results)])
    for kind in results.models:
        print_lines(findings.model_warnings(results, kind))


def print_verdict(results: Results) -> None:
    verdict = " ".join(findings.verdict(results))
    if results.warnings:
        verdict += (
            f" But first see the {'warnings' if results.warnings[1:] else 'warning'} at the top."
        )
    print_lines(["", verdict])
