"""report.html: first the answers, then the evidence, and the details of training last."""

from bc_lab.evaluate.results import Evidence, Results
from bc_lab.show import columns, findings, odds, summary, tables
from bc_lab.show.html import bullets, definitions, images, main, section, table, tag
from bc_lab.wording import IN_A_SENTENCE

TERMS_ON_PAGE = 60
FIGURES = {
    "effects": "The features ranked by importance, and how the top ones move the probability",
    "decision_boundary": "Both models' probabilities over one or two features, under the rows",
    "diagnostics": "ROC, precision and recall, calibration, learning curves and confusion",
}


def title(results: Results) -> str:
    return f"Which rows have {summary.outcome(results)}?"


def first_screen(results: Results) -> str:
    answers = definitions(summary.answers(results))
    if results.directions and results.verdict.evidence is Evidence.LEARNED:
        directions = (summary.on_direction(each, results) for each in results.directions)
        answers += tag("dt", f"What matters most to {IN_A_SENTENCE[results.recommended]}")
        answers += f"<dd>{bullets(directions)}"
        answers += f"{tag('p', 'These go with the outcome, but need not cause it.', 'note')}</dd>"
    return f'<dl class="verdict">{answers}</dl>'


def report(results: Results, source: str, panels: dict[str, list[bytes]]) -> str:
    """The page's content, from the results and the panels of the FIGURES as PNG."""

    def figure(name: str, which: slice = slice(None)) -> str:
        return images(panels[name][which], FIGURES[name])

    [other] = results.models.keys() - {results.recommended}
    meaning = (
        f"How the odds of {summary.outcome(results)} are multiplied by one more unit of a number, "
        "or by a category in place of its reference, with the other terms fixed. 1 means no change."
    )
    return main(
        tag("h1", title(results)),
        tag("p", f"From {source}, by bc-lab", "note"),
        *(tag("p", f"Warning: {warning}", "warning") for warning in findings.warnings(results)),
        first_screen(results),
        section(
            "Scores",
            tag("p", " ".join(findings.verdict(results))),
            tag("p", tables.score_heading(results)),
            table(tables.score_table(results)),
            table(tables.calibration_table(results)),
            *(tag("p", warning) for warning in findings.model_warnings(results, other)),
            figure("diagnostics", slice(3)),
        ),
        section(
            "What matters",
            tag("p", tables.top_features(results)),
            figure("effects"),
            figure("decision_boundary"),
        ),
        section(
            "Where to cut",
            table(tables.cut_table(results, list(results.models))),
            table(tables.gain_table(results)),
        ),
        section(
            "Odds ratios",
            tag("p", meaning) if results.odds_ratios else "",
            table(odds.odds_table(results, TERMS_ON_PAGE, whole=True)),
        ),
        section(
            "How the columns were read",
            table(columns.column_table(results.columns)),
            bullets(results.notes + columns.on_dependence(results.split)),
        ),
        section(
            "How the models were trained",
            bullets(tables.training_lines(results)),
            figure("diagnostics", slice(3, None)),
        ),
    )
