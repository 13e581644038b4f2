"""Findings → sentences: the warnings and the verdict."""

from itertools import groupby

from bc_core.model import Fault
from bc_lab.evaluate.results import (
    Evidence,
    Giveaway,
    NoEstimate,
    Problem,
    Results,
    SeenTestRows,
    SharedSubjects,
    Suspect,
    Way,
    WildCells,
)
from bc_lab.model.scores import Scores
from bc_lab.train.sweeps import Trial
from bc_lab.wording import (
    IN_A_SENTENCE,
    PART_NAMES,
    SUBJECTS,
    auc_text,
    counted,
    listing,
    percent,
)

MOST_NAMED = 5  # columns, for each kind of warning


def on_giveaway(found: Giveaway) -> str:
    alone = f"alone gives the label away, by {{}} ({percent(found.right, 0)} of rows right)"
    where = "gives the label away where it is {}: every such row is "
    how = {
        Way.BLANK: alone.format("being blank"),
        Way.VALUES: alone.format("its values"),
        Way.CUT: alone.format(f"a cut at {found.value}"),
        Way.WHERE_BLANK: where.format("blank") + found.value,
        Way.WHERE_NOT_ZERO: where.format("not 0") + found.value,
        Way.WHERE_FILLED: where.format("filled in") + found.value,
    }
    return (
        f"{found.feature} {how[found.way]}. If it is known only after the outcome, the scores "
        "are too good: leave it out with --ignore."
    )


def on_suspect(found: Suspect) -> str:
    match found:
        case Giveaway():
            return on_giveaway(found)
        case SharedSubjects():
            return (
                f"{found.shared:,} of the {found.rows:,} test rows share a "
                f"{' or '.join(found.columns)} with training rows, so the test scores are too good "
                "for new subjects. Keep each subject's rows in one table."
            )
        case WildCells():
            cells = ", ".join(f"{value} on {place}" for value, place in found.cells)
            rest = found.count - len(found.cells)
            return (
                f"{found.feature} has {counted(found.count, 'value')} far beyond the rest: "
                f"{cells}{f' and {rest:,} more' if rest else ''}. They can mislead logistic "
                "regression. If they are slips or codes for a gap, correct or empty them."
            )
        case SeenTestRows():
            return (
                f"{found.copies:,} of the {found.rows:,} test rows are copies of training rows, "
                "so the test scores are too good. Remove them from one of the tables."
            )


def on_suspects(suspects: list[Suspect]) -> list[str]:
    sentences = []
    for _, group in groupby(suspects, type):
        alike = list(map(on_suspect, group))
        sentences += alike[:MOST_NAMED]
        if rest := alike[MOST_NAMED:]:
            sentences.append(f"The same goes for {counted(len(rest), 'more column')}.")
    return sentences


def against_base_rate(scores: Scores) -> str:
    auc = "" if scores.auc is None else f"AUC {auc_text(scores.auc)} against 0.50, and "
    return f"{auc}log loss {scores.cost:.3f} against {scores.base_rate_cost:.3f}"


def on_problem(problem: Fault | Problem, kind: str, results: Results) -> str:
    """Advice comes only where following it would help."""
    model, settings = results.models[kind], results.settings
    rows = f"on the {PART_NAMES[results.judged_on]} rows"
    scores = f"{rows}, {against_base_rate(model.judged)}"

    def arbitrary(reason: str, note: NoEstimate) -> str:
        terms = (term for term, ratio in results.odds_ratios.items() if ratio.note is note)
        return f"has arbitrary coefficients without L2. {reason}: {listing(terms)}"

    match problem:
        case Fault():
            given = {"--learning-rate": settings.learning_rate, "--l2": settings.l2}
            options = " or ".join(option for option, value in given.items() if value)
            return (
                f"{problem}. Try a lower {options}, or another --seed" if options else f"{problem}"
            )
        case Problem.INFINITE_TERMS:
            return arbitrary("These terms have no finite estimate", NoEstimate.INFINITE)
        case Problem.REPEATED_TERMS:
            return arbitrary("Each of these repeats other terms", NoEstimate.REPEATS)
        case Problem.NOT_CONVERGED:
            advice = ["Raise --epochs or --l2" if settings.plain else "Raise --epochs"]
            advice += [] if settings.scale else ["leave out --no-scale"]
            advice += ["change --learning-rate"] if settings.learning_rate else []
            return f"has not converged after {model.epochs:,} epochs. {', or '.join(advice)}"
        case Problem.OVERFITS:
            cure = "More rows" if settings.l2 is None else "More rows or a larger --l2"
            costs = f"{model.judged.cost:.3f} {rows} and {model.train.cost:.3f} in training"
            if results.split.time:
                return f"does not carry over to other dates: its log loss is {costs}"
            return f"overfits: its log loss is {costs}. {cure} may help"
        case Problem.NO_BETTER_IN_TRAINING:
            return f"does no better than the baseline {rows}"
        case Problem.NO_BETTER:
            return f"does no better than the baseline, beyond chance: {scores}"
        case Problem.TOO_FEW_TO_TELL:
            return (
                f"has too few rows or groups held out to show that it beats the baseline: {scores}"
            )
        case Problem.ONLY_RANKS:
            return (
                f"ranks the rows, but its probabilities are no better than the baseline's: {scores}"
            )


def model_warnings(results: Results, kind: str) -> list[str]:
    problems = results.models[kind].warnings
    return [f"{SUBJECTS[kind]} {on_problem(each, kind, results)}." for each in problems]


def warnings(results: Results) -> list[str]:
    """What undermines the result: first in the table, then in the recommended model."""
    return on_suspects(results.warnings) + model_warnings(results, results.recommended)


def judged_rows(results: Results) -> str:
    return f"{results.best.judged.rows:,} {PART_NAMES[results.judged_on]} rows"


def on_the_choice(results: Results) -> str:
    logistic, network = (model.out_of_fold for model in results.models.values())
    if not (logistic and network):
        return "The models could not be compared out of fold, so neither is preferred."
    costs = f"network {network.cost:.3f}, logistic regression {logistic.cost:.3f}"
    if results.recommended == "network":
        return f"Use the network: in cross-validation its log loss is clearly lower ({costs})."
    return (
        "Use logistic regression: it is simpler, and in cross-validation the network is not "
        f"clearly better (log loss: {costs})."
    )


def on_the_split(results: Results) -> str:
    split = results.split
    how = {
        "new rows": "new rows like these",
        "new subjects": f"new subjects, with another {' and '.join(split.subjects[:3])}",
        "later dates": f"later dates, by {split.time}",
    }
    if results.settings.test_fraction is None:
        return "The score stands for rows like those of the test table."
    if split.time and not split.rounds:
        return f"The score stands for other periods of {split.time}, earlier as well as later."
    return f"The score stands for {how[split.stands_for]}."


def on_the_cut(results: Results) -> list[str]:
    if not results.verdict.cut_is_poor:
        return []
    usual, balanced = results.best.cuts["default"], results.best.cuts["balanced"]
    found, cleared, found_then, cleared_then = (
        percent(share or 0)
        for cut in (usual, balanced)
        for share in (cut.sensitivity, cut.specificity)
    )
    name = IN_A_SENTENCE[results.recommended]
    return [
        f"With the cut at 0.5, {name} finds {found} of the rows of class {results.positive} and "
        f"clears {cleared} of the others. At {balanced.threshold:.3g} (--threshold balanced) "
        f"{name} finds {found_then} and clears {cleared_then}."
    ]


def verdict(results: Results) -> list[str]:
    """The choice of model, how good that one is, and a word on the cut if it matters."""
    model, choice, rows = results.best, on_the_choice(results), judged_rows(results)
    name = IN_A_SENTENCE[results.recommended]
    match results.verdict.evidence:
        case Evidence.NONE_HELD_OUT:
            return [
                choice,
                "With too few rows to hold any out, nothing shows how it does on new ones.",
            ]
        case Evidence.ONE_CLASS_HELD_OUT:
            return [
                choice,
                f"The {rows} are all of one class, so they cannot show how well it ranks.",
            ]
        case Evidence.NOT_LEARNED:
            return [
                f"Rely on neither model yet: the {rows} do not show that {name}, which would be "
                "the choice, is clearly better than the baseline.",
                on_the_split(results),
            ]
        case Evidence.UNCONFIRMED:
            assert model.out_of_fold
            how = (
                f"In cross-validation {name} beats the baseline "
                f"({against_base_rate(model.out_of_fold)}), but the {rows} are too few to "
                "confirm that."
            )
        case Evidence.LEARNED:
            scores = model.held_out
            assert scores and scores.auc and scores.intervals.auc
            auc, low, high = map(auc_text, (scores.auc, *scores.intervals.auc))
            how = (
                f"On {rows} {name} has an AUC of {auc} ({low} to {high}), and a log loss of "
                f"{scores.cost:.3f} against the baseline's {scores.base_rate_cost:.3f}."
            )
    return [choice, how, on_the_split(results), *on_the_cut(results)]


def trial_title(trial: Trial) -> str:
    name = "L2" if trial.setting == "l2" else trial.setting.replace("_", " ")
    value = ",".join(map(str, trial.value)) if trial.setting == "hidden" else trial.value
    tuned = f" (L2 {trial.trained.descent.l2:g})" if trial.trained and trial.tuned else ""
    return f"{name} {value}".removesuffix(".0") + tuned


def trial_problem(trial: Trial) -> str:
    if not (trained := trial.trained):
        return f"training diverged at epoch {trial.diverged_at}"
    return str(trained.fault or ("" if trained.descent.converged else "has not converged"))
