"""After the fit: a check on new rows, and the reasons for a row's probability."""

import csv
import io
import json
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import EXAMPLE, RNG, SAVED, draw_labels, fit, given_model, prepare, write

import bc_lab
from bc_lab import cli
from bc_lab.evaluate import assess
from bc_lab.model.reasons import moves


def customers(rows, seed, age=0, plans=(0.6, 0.4), slope=1, offset=0):
    rng = RNG(seed)
    frame = pd.DataFrame(
        {"plan": rng.choice(["a", "b"], rows, p=plans), "age": rng.normal(45, 10, rows)}
    )
    z = slope * ((frame.age - 45) / 6 + 0.7 * (frame.plan == "b")) - 1 + offset
    return frame.assign(
        age=frame.age + age, spend=rng.exponential(size=rows), left=draw_labels(z, rng)
    )


def true_model(seed=0):
    trained = given_model(prepare(customers(2000, seed)), [0.7, 1 / 6, 0], -8.5)
    return assess.with_record(trained, assess.model_results(assess.Tested(trained, [])))


def check(model, rows):
    with warnings.catch_warnings(action="ignore"):
        return bc_lab.check(model, rows).results


@pytest.fixture(scope="module")
def fitted():
    return fit(customers(2000, 0))


def test_fresh_rows_seldom_raise_an_alarm():
    found = [
        check(true_model(seed), customers(100 * (1 + seed % 9), 1000 + seed)) for seed in range(100)
    ]
    assert sum(each["holds"] is False for each in found) <= 8
    assert sum(bool(each["shifts"]) for each in found) <= 8
    assert sum(each["holds"] is True for each in found) >= 90


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"slope": 0.4}, "worse beyond chance"),
        ({"offset": 2}, "worse beyond chance"),
        ({"offset": -1}, "it expects 3"),
    ],
)
def test_a_model_that_no_longer_holds(changes, words):
    with pytest.warns(UserWarning, match=f"^Logistic regression no longer holds.*{words}"):
        assert bc_lab.check(true_model(), customers(2000, 1, **changes)).results["holds"] is False


def test_rows_that_are_only_harder_are_no_failure():
    model, new = true_model(), customers(6000, 1)
    hard = new[new.age.between(42, 56)]
    found, p = check(model, hard), model.predict_proba(hard)
    entropy = -np.mean(p * np.log(p) + (1 - p) * np.log(1 - p))
    auc = np.average((np.sign(p[:, None] - p) + 1) / 2, weights=np.outer(p, 1 - p))
    assert [found["expected_cost"], found["expected_auc"]] == pytest.approx([entropy, auc])
    assert entropy > 0.6 and auc < 0.75 and found["holds"]
    assert f"foresaw a log loss of {entropy:.3f} and an AUC of {auc:.2f}" in found["verdict"][0]


def test_a_group_that_is_easier_but_hard_to_rank_is_no_failure():
    found = check(true_model(), customers(20_000, 1).query("30 < age < 40"))
    assert found["scores"]["cost"] < found["before"]["cost"]
    assert found["holds"] and "harder to call" in found["verdict"][0]


@pytest.mark.parametrize("ages", ["42 < age < 56", "30 < age < 40"])
def test_harder_rows_do_not_excuse_a_model_that_is_wrong_on_them(ages):
    found = check(true_model(), customers(20_000, 1, slope=0.5, offset=-0.7).query(ages))
    assert "worse beyond chance" in found["verdict"][0]


def test_lost_values_are_no_excuse():
    usual = customers(20_000, 1).query("43 < age < 47")  # so the fill for a gap is about right
    assert check(true_model(), usual)["holds"]
    assert "worse beyond chance" in check(true_model(), usual.assign(age=np.nan))["verdict"][0]


def test_too_few_rows_confirm_nothing():
    assert check(true_model(), customers(5, 1))["holds"] is None


@pytest.mark.parametrize("kind", ["logistic", "network"])
def test_shifts_are_named_most_important_first_even_without_a_label(fitted, kind):
    new = customers(1000, 1, age=8, plans=(0.2, 0.8)).drop(columns="left")
    found = check(getattr(fitted, kind), new)
    age, plan = found["shifts"]
    assert (age["feature"], age["measure"], plan["feature"], plan["level"]) == (
        "age",
        "mean",
        "plan",
        "b",
    )
    assert (age["before"], age["now"]) == pytest.approx(
        (fitted.data.train.values[:, 1].mean(), new.age.mean())
    )
    assert plan["now"] == (new.plan == "b").mean() and found["scores"] is None
    assert found["flagged"] == (getattr(fitted, kind).predict_proba(new) > 0.5).mean()


def test_new_gaps_and_categories_are_shifts():
    new = customers(300, 1)
    new.loc[:99, ["plan", "age"]] = "c", np.nan
    found = check(true_model(), new)["shifts"]
    assert [(each["measure"], each["now"]) for each in found] == [
        ("gaps", 1 / 3),
        ("unseen", 1 / 3),
    ]
    with pytest.warns(UserWarning, match="moved since training"):
        page = bc_lab.check(true_model(), new)._repr_html_()
    assert "most important first: age, plan." in page.split("<h2>")[0]


def test_the_command_scores_as_the_fit_did(fitted, capsys):
    fitted.network.save("m.json")
    customers(2000, 0).iloc[fitted.data.parts["test"].positions].to_csv("new.csv", index=False)
    cli.main(["check", "m.json", "new.csv"])
    found, tested = (
        json.loads(Path("output/new/check.json").read_text()),
        fitted.results["models"]["network"]["test"],
    )
    assert found["before"] == tested and found["scores"].keys() == tested.keys()
    for measure in ("cost", "auc", "accuracy", "brier", "base_rate_cost"):
        assert found["scores"][measure] == pytest.approx(tested[measure])
    [verdict], page = found["verdict"], Path("output/new/check.html").read_text(encoding="utf-8")
    assert verdict.startswith(
        f"The network still holds: on 500 new rows its log loss is {tested['cost']:.3f}"
    )
    assert verdict in capsys.readouterr().out and verdict in page and not found["warnings"]


def test_an_older_model_gets_all_that_it_can_support():
    seeds = pd.read_csv(EXAMPLE)
    found = check(SAVED, seeds)
    assert "without scores to compare" in found["verdict"][0] and found["scores"]["auc"] > 0.9
    assert not found["shifts"]
    [shift] = check(SAVED, seeds.assign(temperature=seeds.temperature + 9))["shifts"]
    assert shift["feature"] == "temperature"


def test_a_logistic_models_reasons_are_exact():
    model, new = true_model(), customers(50, 1)
    training = prepare(customers(2000, 0)).train.values
    values = np.c_[new.plan == "b", new.age, new.spend]
    expected = (values - training.mean(axis=0)) * [0.7, 1 / 6, 0]
    np.testing.assert_allclose(moves(model, values), expected, atol=1e-5)
    found = bc_lab.predict(model, new, reasons=4)
    for row, (plan, age, _) in zip(found.itertuples(), expected, strict=True):
        texts = {
            f"plan = {row.plan} ({'raises' if plan > 0 else 'lowers'})": abs(plan),
            f"age = {row.age} ({'raises' if age > 0 else 'lowers'})": abs(age),
        }
        assert list(row[-4:]) == [*sorted(texts, key=texts.get, reverse=True), "", ""]


def test_a_networks_reason_is_what_the_features_average_would_undo(fitted):
    model, values = fitted.network, fitted.data.train.values[:30]
    X = model.encoder.matrix(values)
    without = X * [term.of != (1,) for term in model.encoder.terms]
    expected = np.mean(
        [member.logits(X) - member.logits(without) for member in model.members], axis=0
    )
    np.testing.assert_allclose(moves(model, values)[:, 1:2], expected, atol=1e-4)


def test_reasons_stay_text_in_a_spreadsheet(capsys):
    frame = pd.DataFrame({"=x": ["@a;=1", "b"] * 10, "n": np.arange(20) / 3, "y": [0, 0, 1, 1] * 5})
    model = given_model(prepare(frame, test_fraction=0), [9, 0.1]).classifier
    replace(model, record=None).save("m.json")
    cli.main(
        ["predict", "m.json", write('=x,n,reason_1\n"@a;=1",,old\nb,1,old\n'), "--reasons", "1"]
    )
    rows = list(csv.DictReader(io.StringIO(capsys.readouterr().out)))
    assert [row["reason_1"] for row in rows] == ["'=x = @a;'=1 (lowers)", "'=x = b (raises)"]
    assert rows[0]["reason_1 (input)"] == "old"
