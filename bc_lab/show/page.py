"""report.html: one file, with no script and nothing to fetch."""

import base64
from collections.abc import Iterable
from html import escape

from bc_core.command import printable
from bc_lab.evaluate.results import Results
from bc_lab.show import findings, odds, tables
from bc_lab.show.tables import Printed

TERMS_ON_PAGE = 60
# Every rule is under .bc-report, so that the page can sit in a notebook.
STYLE = """
.bc-report { max-width: 60rem; margin: auto; padding: 0.5rem 1rem; color: #1a1a1a; background: #fff;
  font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: break-word }
.bc-report h1 { font-size: 1.6rem; line-height: 1.25; margin-bottom: 0.2rem }
.bc-report h2 { font-size: 1.2rem; margin: 1.8rem 0 0.5rem; break-after: avoid }
.bc-report .verdict, .bc-report .warning { margin: 0.7rem 0; padding: 0.6rem 0.9rem;
  border-left: 0.3rem solid #0072b2; background: #eaf3f9 }
.bc-report .warning { border-color: #d55e00; background: #fdf0e6 }
.bc-report .note { color: #555; font-size: 0.9em; margin: 0.4rem 0 }
.bc-report h2 + p { break-after: avoid }
.bc-report .scroll { overflow-x: auto }
.bc-report table { border-collapse: collapse; font-variant-numeric: tabular-nums }
.bc-report th, .bc-report td { padding: 0.25rem 0.7rem; border-bottom: 1px solid #ddd;
  text-align: right; vertical-align: top }
.bc-report .text { text-align: left; overflow-wrap: anywhere; min-width: 4.5em }
.bc-report img { width: 100%; height: auto }
.bc-report img, .bc-report tr, .bc-report .verdict { break-inside: avoid }
@media (max-width: 40rem) { .bc-report { padding: 0 0.2rem }
  .bc-report table { font-size: 0.8rem } .bc-report th, .bc-report td { padding: 0.2rem 0.25rem } }
@media print { .bc-report { font-size: 10pt } .bc-report .scroll { overflow: visible } }
"""
FIGURES = {
    "effects": "The features ranked by importance, and how the top ones move the probability",
    "decision_boundary": "Both models' probabilities over one or two features, under the rows",
    "diagnostics": "ROC, precision and recall, calibration, learning curves and confusion",
}


def tag(name: str, text: str, style: str = "") -> str:
    """The one way in for text, so that all of it is escaped."""
    opening = f'{name} class="{style}"' if style else name
    return f"<{opening}>{escape(printable(text))}</{name}>"


def table(printed: Printed) -> str:
    def row(cells: list[str], name: str) -> str:
        styled = (
            tag(name, cell, "text" if i < printed.text_columns else "")
            for i, cell in enumerate(cells)
        )
        return f"<tr>{''.join(styled)}</tr>"

    head, body = row(printed.heading, "th"), "\n".join(row(cells, "td") for cells in printed.rows)
    rows = f'<div class="scroll"><table><thead>{head}</thead><tbody>{body}</tbody></table></div>'
    return (rows if printed.rows else "") + tag("p", printed.note, "note")


def bullets(lines: Iterable[str]) -> str:
    return f"<ul>{''.join(tag('li', line) for line in lines)}</ul>"


def report(results: Results, source: str, pictures: dict[str, bytes]) -> str:
    """The page's content, from the results and the FIGURES as PNG."""

    def image(name: str) -> str:
        data = base64.b64encode(pictures[name]).decode()
        return f'<img alt="{escape(FIGURES[name])}" src="data:image/png;base64,{data}">'

    label, positive, negative = results.label, results.positive, results.negative
    meaning = (
        f"How the odds of {label} = {positive} are multiplied by one more unit of a number, or "
        "by a category in place of its reference, with the other terms fixed. 1 means no change."
    )
    [other] = results.models.keys() - {results.recommended}
    parts = [
        tag("h1", f"Predicting {label}: {positive} or {negative}"),
        tag("p", f"From {source}, by bc-lab", "note"),
        *(tag("p", f"Warning: {warning}", "warning") for warning in findings.warnings(results)),
        tag("p", " ".join(findings.verdict(results)), "verdict"),
        tag("h2", "Scores"),
        tag("p", tables.score_heading(results)),
        table(tables.score_table(results)),
        *(tag("p", warning) for warning in findings.model_warnings(results, other)),
        table(tables.calibration_table(results)),
        tag("h2", "Where to cut"),
        table(tables.cut_table(results, list(results.models))),
        tag("h2", "What matters"),
        tag("p", tables.top_features(results)),
        image("effects"),
        tag("h2", "The rows and the models"),
        image("decision_boundary"),
        tag("h2", "Diagnostics"),
        image("diagnostics"),
        tag("h2", "Odds ratios"),
        tag("p", meaning) if results.odds_ratios else "",
        table(odds.odds_table(results, TERMS_ON_PAGE, whole=True)),
        tag("h2", "How the table was read"),
        bullets(results.notes),
        tag("h2", "How the models were trained"),
        bullets(tables.training_lines(results)),
    ]
    return '<style>{}</style>\n<main class="bc-report">\n{}\n</main>'.format(
        STYLE, "\n".join(parts)
    )


def document(title: str, content: str) -> bytes:
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f"{tag('title', title)}\n</head>\n<body>\n{content}\n</body>\n</html>\n"
    ).encode()
