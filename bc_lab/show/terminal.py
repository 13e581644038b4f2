"""Results in the terminal. Users' text is printed as text, never as markup."""

from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bc_core.command import printable
from bc_lab.train.descent import CV_LEAST_ROWS
from bc_lab.train.fitting import NAMES

MOST_COEFFICIENTS = 40


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line), flush=True)


def print_table(
    heading: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1
) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for i, name in enumerate(heading):
        table.add_column(
            Text(printable(name)), justify="left" if i < text_columns else "right", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console()
    console.width = console.width if console.is_terminal else 200
    console.print("", table)


def print_results(results: dict[str, Any]) -> None:
    models, rows = results["models"], results["rows"]
    parts = [part for part in ("train", "test") if rows[part]]
    how = "by cross-validation" if rows["train"] >= CV_LEAST_ROWS else "too few rows to tune it"
    chosen = f" ({how})" * (results["settings"]["l2"] is None)
    scaled = "standardised" if results["settings"]["scale"] else "centred but not scaled"
    print(
        f"\nTrained on {rows['train']:,} rows and tested on {rows['test']:,}. Numbers are {scaled}."
    )
    for kind, model in models.items():
        print(
            f"{NAMES[kind].capitalize()}: L2 {model['l2']:g}{chosen}, "
            f"learning rate {model['learning_rate']:.3g}, {model['epochs']:,} epochs."
        )

    scores = [
        [
            NAMES[kind],
            part,
            f"{s['cost']:.4f}",
            f"{s['accuracy']:.1%}",
            f"{results['baseline'][part]:.1%}",
            auc,
        ]
        for kind, model in models.items()
        for part in parts
        for s in [model[part]]
        for auc in ["none" if s["auc"] is None else f"{s['auc']:.3f}"]
    ]
    print_table(["model", "rows", "cost", "accuracy", "baseline", "AUC"], scores, 2)

    classes = results["negative"], results["positive"]
    confusion = [
        [NAMES[kind], name, *(f"{count:,}" for count in counts)]
        for kind, model in models.items()
        for name, counts in zip(classes, model[parts[-1]]["confusion"], strict=True)
    ]
    print_table(
        [f"{parts[-1]} rows", "true", *(f"predicted {name}" for name in classes)], confusion, 2
    )

    terms = [
        ("(intercept)", models["logistic"]["intercept"]),
        *models["logistic"]["coefficients"].items(),
    ]
    listed = [[name, f"{value:.5g}"] for name, value in terms[: MOST_COEFFICIENTS + 1]]
    print_table(["logistic coefficient", f"log-odds of {classes[1]} per unit"], listed)
    if len(terms) > len(listed):
        print(f"results.json has the other {len(terms) - len(listed):,}.")
    print()
    print_lines(warning for model in models.values() for warning in model["warnings"])
