"""What the reader is told, from results that are built by hand. Every number in them differs."""

import re

import pytest
from msgspec.structs import replace

from bc_core.model import Fault
from bc_lab.evaluate import findings as judging
from bc_lab.evaluate import results as r
from bc_lab.model.scores import HeldOutScores, Intervals, Scores
from bc_lab.prepare.columns import Reason
from bc_lab.show import columns, findings, odds, page, summary, tables, terminal
from bc_lab.show.document import as_document
from bc_lab.train.settings import Settings
from bc_lab.train.sweeps import Trial
from bc_lab.wording import auc_text, percent

SETTINGS = Settings(False, (32, 16), "relu", 1, None, 10_000, None, True, 0, 0.25)


def held_out(cost=0.412, auc=0.834, auc_ends=(0.781, 0.876), cost_ends=(0.371, 0.458)):
    ends = Intervals(cost_ends, (0.7, 0.8), auc_ends, (0.11, 0.16), (0.77, 1.13), (-0.25, 0.14))
    return HeldOutScores(cost, 0.755, auc, [[120, 10], [39, 31]], 0.647, 0.135, 0.95, -0.06, ends)


def cut(threshold, sensitivity, specificity, precision=0.756):
    ends = {"sensitivity": (0.33, 0.56), "specificity": (0.86, 0.96), "precision": None}
    return r.Cut(threshold, sensitivity, specificity, precision, ends)


def model(kind=r.ModelResults, **changes):
    own = {"intercept": 0.0, "coefficients": {}} if kind is r.LogisticResults else {}
    usual = {
        "members": 5, "l2": 3.0, "learning_rate": 0.02, "momentum": 0.9, "epochs": 1200,
        "converged": True, "threshold": 0.5,
        "train": Scores(0.388, 0.812, 0.87, [[350, 40], [73, 137]], 0.647, 0.12),
        "test": held_out(), "out_of_fold": held_out(0.431),
        "cuts": {"default": cut(0.5, 0.643, 0.923), "balanced": cut(0.312, 0.771, 0.738)},
        "gains": [r.Gain(0.1, 0.257, (0.17, 0.37), 0.9, 0.812)],
        "importance": {"age": 0.21, "town": 0.043, "noise": 0.004},
        "importance_intervals": {}, "matters": ["age", "town"],
    }  # fmt: skip
    return kind(**usual | own | changes)


def ratio(feature, estimate, low, high, p, **more):
    return r.OddsRatio(feature=feature, estimate=estimate, low=low, high=high, p=p, **more)


def results(network=None, **changes):
    other = {"importance": {"noise": 0.3, "age": 0.2, "town": 0.1}, "matters": ["noise"]}
    logistic = model(r.LogisticResults, test=held_out(0.501), out_of_fold=held_out(0.522), **other)
    network, alone = network or model(), r.Estimate(estimate=1.002, low=1.001, high=1.003, p=0.01)
    usual = {
        "warnings": [], "recommended": "network", "verdict": judging.verdict(network, False),
        "label": "ill", "positive": "yes", "negative": "no", "rows": r.RowCounts(600, 200, 0),
        "split": r.Split("new rows", 1, [], None, 800, 0), "judged_on": "test",
        "features": ["age", "town", "noise"], "ignored": {}, "notes": [], "settings": SETTINGS,
        "columns": [
            r.ColumnRead("name", "left out", "text", Reason.FREE_TEXT, gaps=2),
            r.ColumnRead("age", "feature", "numbers", range=(18, 90), gaps=7, missing=["999"]),
            r.ColumnRead("town", "feature", "categories", categories=3, commonest={"Ely": 500}),
            r.ColumnRead("ill", "label", "classes", commonest={"yes": 280, "no": 520}),
        ],
        "baseline": {"train": 0.64, "test": 0.65},
        "models": {"logistic": logistic, "network": network},
        "directions": [r.Direction("age", r.Shape.RISES, "90", "18")],
        "odds_ratios": {
            "pay": ratio("pay", 1.01, 1.005, 1.015, 0.0004, per=100, unadjusted=alone),
            "town=Rye": ratio("town", 0.456, 0.123, 1.69, 0.2404, level=1),
        },
        "odds_fit": r.OddsFit(
            793, 277, 7, [], None, {"pay": 1, "town": 1},
            intercept=r.Estimate(estimate=0.0149, low=0.00563, high=0.0396, p=0),
            categories={"town": [r.Level("Ely", 500, 200), r.Level("Rye", 293, 77)]},
        ),
        "overlaps": {},
    }  # fmt: skip
    return r.Results(**usual | changes)


def by_heading(printed):
    return [dict(zip(printed.heading, row, strict=True)) for row in printed.rows]


def test_the_scores():
    assert tables.score_heading(results()) == "On the 200 test rows, with 95% intervals:"
    assert tables.score_table(results())[:2] == (
        ["model", "log loss", "accuracy", "AUC"],
        [
            ["logistic", "0.501 (0.371–0.458)", "75.5% (70.0%–80.0%)", "0.834 (0.781–0.876)"],
            ["network", "0.412 (0.371–0.458)", "75.5% (70.0%–80.0%)", "0.834 (0.781–0.876)"],
            ["baseline", "0.647", "65.0%", "0.500"],
        ],
    )
    assert by_heading(tables.calibration_table(results()))[1] == {
        "model": "network",
        "Brier score": "0.135 (0.110–0.160)",
        "calibration slope": "0.95 (0.77–1.13)",
        "calibration intercept": "-0.06 (-0.25 to 0.14)",
    }


def test_the_cuts_and_gains():
    printed = tables.cut_table(results(), ["network"])
    usual, balanced = by_heading(printed)
    assert usual == {
        "model": "network",
        "threshold": "0.5 (default, saved)",
        "sensitivity": "64.3% (33.0%–56.0%)",
        "specificity": "92.3% (86.0%–96.0%)",
        "precision": "75.6%",
    }
    assert balanced["threshold"] == "0.312 (balanced)"
    assert re.search("class yes that is found.*class no that is cleared", printed.note)
    assert tables.gain_table(results()).rows == [["10%", "26% (17%–37%)", "90%", "0.812"]]


def test_the_odds_ratios():
    printed = odds.odds_table(results(), 60, whole=True)
    assert printed.rows == [  # 1.01 to the power of 100 is 2.70
        ["pay (per 100)", "2.70", "1.65 to 4.43", "<0.001", "1.22 (1.11 to 1.35)", ""],
        ["town=Ely", "1", "reference", "", "", "200 of 500"],
        ["town=Rye", "0.456", "0.123 to 1.69", "0.240", "", "77 of 293"],
        ["(intercept)", "0.0149", "0.00563 to 0.0396", "<0.001", "", ""],
    ]
    assert "on the 793 complete rows of 800" in printed.note
    short = odds.odds_table(results(), 8, whole=False)
    assert short.rows == [printed.rows[0][:4], printed.rows[2][:4]]


def test_bands_stand_in_for_a_line_that_fails():
    bands = [
        r.Band(name="1 to 5", rows=9, events=2, estimate=1.0, note=r.NoEstimate.REFERENCE),
        r.Band(name="6 to 9", rows=8, events=7, estimate=24.5, low=1.8, high=336.0, p=0.017),
    ]
    found = results(odds_ratios={"dose": ratio("dose", 1.1, 0.9, 1.3, 0.3, bands=bands)})
    printed = odds.odds_table(found, 8, whole=True)
    assert printed.rows[:2] == [
        ["dose 1 to 5", "1", "reference", "", "", "2 of 9"],
        ["dose 6 to 9", "24.5", "1.80 to 336", "0.017", "", "7 of 8"],
    ]
    assert "No straight line fits dose" in printed.note


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (
            {"obstacle": r.Obstacle.TOO_FEW_ROWS, "events": 784},
            "the rarer class has 9 rows for 2 terms",
        ),
        ({"obstacle": r.Obstacle.TOO_FEW_GROUPS, "groups": 7}, "No intervals: 7 groups"),
        ({"groups": 40}, "allow for the 40 groups"),
        ({"left_out": ["cabin"]}, "too many gaps: cabin"),
        ({"incomplete": 0}, "on all 793 labelled rows"),
    ],
)
def test_what_the_odds_ratios_rest_on(changes, words):
    assert words in odds.on_the_fit(results(odds_fit=replace(results().odds_fit, **changes)))


def test_what_matters_is_the_recommended_models_and_only_what_is_clear():
    assert tables.top_features(results()).endswith(
        "to the network, by the rise in log loss when shuffled: age (0.210), town (0.043)."
    )
    assert "noise (0.300)" in tables.top_features(results(recommended="logistic"))
    assert "nearly determine town," in tables.top_features(results(overlaps={"town": 0.95}))


def test_the_verdict():
    assert findings.verdict(results()) == [
        "Use the network: in cross-validation its log loss is clearly lower "
        "(network 0.431, logistic regression 0.522).",
        "On 200 test rows the network has an AUC of 0.83 (0.78 to 0.88), and a log loss of 0.412 "
        "against the baseline's 0.647.",
        "The score stands for new rows like these.",
    ]
    assert findings.verdict(results(recommended="logistic"))[0].startswith("Use logistic")


@pytest.mark.parametrize(
    ("split", "words"),
    [
        (r.Split("new subjects", 1, ["pid"], None, 80, 0), "new subjects, with another pid"),
        (r.Split("later dates", 1, [], "day", 800, 0), "later dates, by day"),
        (r.Split("later dates", 0, [], "day", 800, 0), "other periods of day"),
    ],
)
def test_what_the_score_stands_for(split, words):
    assert words in findings.verdict(results(split=split))[2]


NOISE = held_out(0.645, 0.56, (0.48, 0.64), (0.6, 0.7))
WIDE = held_out(0.63, 0.66, (0.45, 0.85), (0.5, 0.8))
TIMID = held_out(0.7, 0.7, (0.6, 0.77), (0.66, 0.75))


@pytest.mark.parametrize(
    ("test", "folds", "dated", "evidence", "problems"),
    [
        (held_out(), NOISE, False, "LEARNED", []),
        (NOISE, NOISE, False, "NOT_LEARNED", ["OVERFITS", "NO_BETTER"]),  # its upper end is 0.64
        (NOISE, held_out(), False, "NOT_LEARNED", ["OVERFITS", "NO_BETTER"]),
        (WIDE, held_out(), False, "UNCONFIRMED", []),
        (WIDE, held_out(0.6, 0.6, (0.52, 0.68)), False, "NOT_LEARNED", ["OVERFITS", "NO_BETTER"]),
        (WIDE, held_out(), True, "NOT_LEARNED", ["OVERFITS", "NO_BETTER"]),
        (TIMID, NOISE, False, "NOT_LEARNED", ["OVERFITS", "ONLY_RANKS"]),
        (held_out(auc_ends=None), NOISE, False, "NOT_LEARNED", ["TOO_FEW_TO_TELL"]),
        (held_out(auc=None, auc_ends=None), NOISE, False, "ONE_CLASS_HELD_OUT", []),
        (None, held_out(), False, "LEARNED", []),
        (None, None, False, "NONE_HELD_OUT", []),
    ],
)
def test_what_the_scores_show(test, folds, dated, evidence, problems):
    network = model(test=test, out_of_fold=folds)
    verdict = judging.verdict(network, dated)
    network.warnings = judging.problems(network, None, set(), SETTINGS, dated)
    assert (verdict.evidence.name, [each.name for each in network.warnings]) == (evidence, problems)
    found = results(network, verdict=verdict)
    assert findings.verdict(found)[0].startswith("Rely on neither") == (evidence == "NOT_LEARNED")
    assert ("How good it is" in summary.answers(found)) == (evidence == "LEARNED")
    assert len(as_document(found)["warnings"]) == len(problems)


def test_each_problem_gives_its_own_numbers():
    kinds = [
        Fault("is diverging", "it rose"),
        r.Problem.NOT_CONVERGED,
        r.Problem.OVERFITS,
        r.Problem.NO_BETTER,
    ]
    found = results(
        model(test=NOISE, warnings=kinds), settings=replace(SETTINGS, l2=2.0, plain=True)
    )
    assert findings.warnings(found) == [
        "The network is diverging: it rose. Try a lower --l2, or another --seed.",
        "The network has not converged after 1,200 epochs. Raise --epochs or --l2.",
        "The network overfits: its log loss is 0.645 on the test rows and 0.388 in training. "
        "More rows or a larger --l2 may help.",
        "The network does no better than the baseline, beyond chance: on the test rows, "
        "AUC 0.56 against 0.50, and log loss 0.645 against 0.647.",
    ]


def test_a_worse_score_on_later_dates_is_not_blamed_on_too_few_rows():
    split = replace(results().split, time="day")
    found = results(model(test=NOISE, warnings=[r.Problem.OVERFITS]), split=split)
    assert findings.warnings(found) == [
        "The network does not carry over to other dates: its log loss is 0.645 on the test rows "
        "and 0.388 in training."
    ]


def test_a_poor_cut_is_named_only_if_the_balanced_one_helps():
    def last(usual, balanced, **more):
        cuts = {"default": cut(0.5, *usual), "balanced": cut(0.071, *balanced)}
        return findings.verdict(results(model(cuts=cuts, **more)))[-1]

    assert last((0.016, 0.9999), (0.638, 0.67)) == (
        "With the cut at 0.5, the network finds 1.6% of the rows of class yes and clears >99.9% of "
        "the others. At 0.071 (--threshold balanced) the network finds 63.8% and clears 67.0%."
    )
    assert "cut" not in last((0.55, 0.9), (0.7, 0.7)) + last((0.4, 0.9), (0.3, 0.9))
    assert "cut" not in last((0.016, 0.99), (0.6, 0.6), threshold=0.2)


def test_nothing_prints_as_all_or_none_unless_it_is():
    shares = [0, 0.0004, 0.0006, 0.9994, 0.9996, 1]
    assert " ".join(map(percent, shares)) == "0.0% <0.1% 0.1% 99.9% >99.9% 100.0%"
    assert (percent(0.996, 0), auc_text(0.996), auc_text(1)) == (">99%", ">0.99", "1.00")


def test_the_first_screen():
    assert list(summary.answers(results()).values()) == [
        "Whether a row has ill = yes, as 35% of these 800 rows do.",
        "The network, in network.json. It is clearly better than logistic regression.",
        "Given one row with ill = yes and one without, the network tells which is which 83% of the "
        "time (probably 78% to 88%). Guessing gets 50%. The score stands for new rows like these.",
        "The tenth of the rows that the network ranks highest holds 26% of all with ill = yes. "
        "Of that tenth, 90% have it.",
    ]
    ways = [summary.on_direction(r.Direction("x", s, "9", "2"), results()) for s in r.Shape]
    assert [way.split()[-1] for way in ways] == ["likelier", "likely", "9", "2", "2"]


def test_the_columns():
    assert columns.column_table(results().columns).rows == [
        ["name", "left out: identifiers or free text", "text", "", "2", "--features"],
        ["age", "feature", "numbers", "18 to 90", "7, counting 999", "--missing"],
        ["town", "feature", "categories", "Ely (500) and 2 more", "0", "--ignore, --reference"],
        [
            "ill",
            "label",
            "classes",
            "class 1: yes (280); class 0: no (520)",
            "0",
            "--label, --positive",
        ],
    ]
    assert as_document(results())["notes"] == [
        "Label: ill. Class 1 is yes (280 rows), class 0 is no (520 rows).",
        "Using 2 features: age, town.",
        "Left out name: identifiers or free text.",
        "age: 999 read as a gap (--missing).",
    ]


def test_how_the_models_were_trained():
    first, _, network = tables.training_lines(results())
    assert first.endswith("5 networks of 32-16 units on 600 rows and tested on 200.")
    assert network == (
        "Network: L2 3 (by cross-validation), learning rate 0.02, 1,200 epochs, "
        "training log loss 0.388 and accuracy 81.2%."
    )


def test_the_page_and_the_terminal_are_in_order_and_never_say_cost(capsys):
    found = results(warnings=[r.SharedSubjects(["pid"], 150, 200)])
    html = page.report(found, "t.csv", {name: [b""] for name in page.FIGURES})
    order = (
        "Which rows have ill = yes.*150 of the 200 test rows share a pid.*the higher it is, the "
    )
    order += "likelier.*Scores.*What matters.*Where to cut.*Odds ratios.*columns were.*were trained"
    assert re.search(order, html, re.DOTALL)
    terminal.print_results(found)
    terminal.print_verdict(found)
    out = capsys.readouterr().out
    assert (
        re.search(r"network +0.5 \(default, saved\) +64.3%.*92.3%", out) and "pay (per 100)" in out
    )
    assert out.endswith("But first see the warning at the top.\n") and "cost" not in html + out


def test_warnings_about_the_table():
    cells = [("9e+09", "line 3"), ("8e+09", "line 7")]
    ways = [r.Giveaway("icu", way, 0.97, "yes") for way in r.Way]
    *giveaways, more, wild = findings.on_suspects([*ways, r.WildCells("pay", 12, cells)])
    assert [each.split(". ")[0].split(" away")[1] for each in giveaways] == [
        ", by being blank (97% of rows right)",
        ", by its values (97% of rows right)",
        ", by a cut at yes (97% of rows right)",
        " where it is blank: every such row is yes",
        " where it is filled in: every such row is yes",
    ]
    assert more == "The same goes for 1 more column."
    assert "12 values far beyond the rest: 9e+09 on line 3, 8e+09 on line 7 and 10 more." in wild


def test_one_features_categories_cannot_fill_the_table():
    terms = {f"{name}={k}": ratio(name, 2, 1, 3, 0.1) for name in "abcd" for k in range(5)}
    printed = odds.odds_table(results(odds_ratios=terms), 6, whole=False)
    assert [row[0] for row in printed.rows] == ["a=0", "a=1", "b=0", "b=1", "c=0", "c=1"]
    assert printed.note.endswith("results.json has 14 more terms.")


def test_a_wide_table_shows_its_unusual_columns():
    usual = [r.ColumnRead(f"x{j}", "feature", "numbers", range=(0, 1)) for j in range(300)]
    printed = columns.column_table(usual + results().columns)
    assert [row[0] for row in printed.rows[:4]] == ["name", "age", "ill", "x0"]
    assert printed.note.endswith("104 more columns.")


def test_a_trials_title():
    trials = Trial("l2", 10.0, False, None, 7), Trial("hidden", (4, 2), True, None, 7)
    assert list(map(findings.trial_title, trials)) == ["L2 10", "hidden 4,2"]
    assert findings.trial_problem(trials[0]) == "training diverged at epoch 7"
