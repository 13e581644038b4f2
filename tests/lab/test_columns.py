"""Which column is the label, what each feature is, and which rows are held out."""

import numpy as np
import pandas as pd
import pytest
from helpers import QUICK, RNG, columns, fit, load, names, prepare, scores
from hypothesis import given
from hypothesis import strategies as st
from test_reading import CLEAN, SAME, VALUES

from bc_lab import InputError
from bc_lab.evaluate.columns import columns_read
from bc_lab.prepare.split import fold_of_rows, sample_keeping_rare
from bc_lab.show.columns import decisions
from bc_lab.train.folds import assign_folds


@pytest.mark.parametrize("gap", ["?", "n/a", "#DIV/0!", "", "NaN", "-"])
def test_a_gap_among_numbers_gets_the_median_and_a_mark(gap):
    data = load(CLEAN.replace("4.75", gap))
    np.testing.assert_array_equal(data.parts["train"].values[:, 0], [1.5, 2.25, 3, np.nan, 5.5, 6])
    assert (data.features[0].fill, columns_read(data)[0].gaps) == (3, 1)


@pytest.mark.parametrize("word", ["NA", "None"])
def test_na_among_words_is_a_category(word):
    assert load(CLEAN.replace("New York", word)).features[2].levels == ["Köln", word]


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["1", "1.0", "0", "0"], ("0", "1")),
        (["99", "100", "100", "99"], ("99", "100")),
        (["+1", "-1", "-1", "+1"], ("-1", "+1")),
        (["TRUE", "FALSE", "TRUE", "FALSE"], ("FALSE", "TRUE")),
        (["spam", "not spam"] * 2, ("not spam", "spam")),
        (["ja", "nein"] * 2, ("nein", "ja")),
        (["ill", "notill"] * 2, ("notill", "ill")),
        (["None", "Mild"] * 2, ("None", "Mild")),
    ],
)
def test_the_natural_class_is_class_1(labels, classes):
    text = columns(x=[0.5, 2, 3, 7], y=labels)
    assert load(text).label.classes == classes
    assert load(text, positive=classes[0]).label.classes == classes[::-1]


def test_merged_spellings_are_counted():
    notes = load(SAME["spellings"].replace("Köln", "KÖLN", 1)).notes
    assert "ok: 2 cells with another spelling merged." in notes
    assert "town: 1 cell with another spelling merged." in notes


def test_rows_without_a_label_are_dropped_and_counted():
    data = load(CLEAN + "7,1,Köln,\nwords,2,Köln,NA\n")
    assert (data.dropped, data.parts["train"].values.tolist()) == (2, VALUES)


def test_columns_that_teach_nothing_are_left_out():
    rng = np.random.default_rng(0)
    table = {
        "n": np.arange(1, 61),
        "shuffled": rng.permutation(60),
        "PatientID": rng.integers(10**6, size=60),
        "name": [f"note {i}" for i in range(60)],
        "ticket": [f"{'PC ' * (i % 4 == 0)}{17000 + 13 * i}" for i in range(60)],
        "day": ["2024-01-05", "2024-01-06"] * 29 + ["2024-01-07"] * 2,
        "same": 4,
        "blank": "",
        "salary": rng.permutation(60) * 997 + 20_000,
        "stamp": 1_700_000_000 + np.arange(60),
        "class": ["1st", "2nd", "3rd"] * 20,
        "y": np.arange(60) // 30,
    }
    data = load(columns(**table))
    assert names(data) == ["salary", "stamp", "class"]
    assert (data.sample.left_out["n"], data.sample.left_out["same"]) == ("row numbers", "constant")
    assert all(
        any(name in note for note in decisions(columns_read(data))) for name in data.sample.left_out
    )
    assert names(load(columns(**table), features="salary,1")) == ["n", "salary"]
    assert names(load(columns(**table), ignore=["STAMP"])) == ["salary", "class"]


@given(st.integers(2, 200), st.integers(2, 200), st.floats(0.01, 0.95), st.integers(0, 99))
def test_the_split_is_stratified_with_each_class_on_both_sides(zeros, ones, fraction, seed):
    y = np.repeat([0, 1], [zeros, ones])
    parts = prepare(np.arange(len(y))[:, None] / 3, y, test_fraction=fraction, seed=seed).parts
    assert sorted([*parts["train"].places, *parts["test"].places]) == list(range(len(y)))
    assert set(parts["train"].y) == set(parts["test"].y) == {0, 1}
    assert np.abs(np.bincount(parts["test"].y) - fraction * np.bincount(y)).max() <= 1


@pytest.mark.parametrize("options", [QUICK | {"degree": 2}, {"test_fraction": 0.25}])
def test_nothing_is_learned_from_the_test_rows(options):
    rng = RNG(0)
    frame = pd.DataFrame({"x": rng.random(80), "c": ["a", "b"] * 40, "y": [0, 0, 1, 1] * 20})
    before = fit(frame, **options)
    tested = before.data.parts["test"].places
    frame.loc[tested, "x"], frame.loc[tested, "c"] = 1e3 * rng.random(20), "z"
    frame.loc[tested[0], "x"] = np.nan
    after = fit(frame, **options)
    for kind in before.models:
        assert after.models[kind].classifier.to_json() == before.models[kind].classifier.to_json()


def with_label(**data):
    rows = len(next(iter(data.values())))
    return columns(**data, x=RNG(0).random(rows).round(2), y=np.arange(rows) * 2 // rows)


@pytest.mark.parametrize(
    ("name", "values", "kept"),
    [
        ("dose", np.arange(10, 70), True),
        ("Number of employees", RNG(0).choice(90_000, 60, replace=False), True),
        ("amountpaid", np.sort(RNG(0).choice(90_000, 60, replace=False)), True),
        ("region_id", np.arange(60) % 4, True),
        ("PatientNo", np.arange(1000, 1180, 3), False),
        ("customerid", np.arange(1000, 1060), False),
        ("orderid", np.arange(1000, 1060), False),
        ("Invoice number", np.arange(5000, 5420, 7), False),
        ("", np.sort(RNG(0).choice(900, 60, replace=False)), False),  # pandas' index, filtered
    ],
)
def test_a_column_is_left_out_only_on_clear_evidence(name, values, kept):
    assert len(load(with_label(**{name: values})).features) == 1 + kept


@pytest.mark.parametrize(
    ("cells", "options", "levels"),
    [
        (["AA", "Aa", "aa"], {}, ["AA", "Aa", "aa"]),
        (["Male", "Male", "male", "MALE", "Female"], {}, ["Female", "Male"]),
        (["0", "1", "2", "3+"], {}, ["0", "1", "2", "3+"]),
        (["1.1", "1.10", "1.2", "1.20"], {"categorical": "c"}, ["1.1", "1.10", "1.2", "1.20"]),
        (["True", "True", "1", "False", "False", "0"], {}, ["False", "True"]),
        (["1. Industrial", "2. Information"], {}, ["1. Industrial", "2. Information"]),
        (["1 low", "2 high"], {}, ["1 low", "2 high"]),
        (["x", ""], {}, ["x", ""]),
        (["1", ""], {}, ["1", ""]),
        (["?", "", "b", "c"], {}, ["b", "c", "?", ""]),
        (["a", "b", "c"], {"reference": "c=B"}, ["b", "a", "c"]),
        (["1", "2", "3"], {"reference": {"c": 3}}, ["3", "1", "2"]),
    ],
)
def test_categories(cells, options, levels):
    assert load(with_label(c=np.resize(cells, 60)), **options).features[0].levels == levels


def test_a_reference_must_exist():
    with pytest.raises(InputError, match=r"town has no 'Bonn'.*It has Köln, New York"):
        load(CLEAN, reference="town=Bonn")


def test_a_categorical_keeps_its_order():
    frame = pd.DataFrame({"c": pd.Categorical([3, 1, 2] * 4, [3, 2, 1]), "y": [0, 1] * 6})
    assert prepare(frame, test_fraction=0).features[0].levels == ["3", "2", "1"]


def test_categories_beyond_the_hundredth_are_pooled():
    codes = np.concatenate([np.arange(130), np.arange(130), np.arange(30, 130)])
    data = load(with_label(c=[f"town {i}" for i in codes]))
    [*levels, other], values = data.features[0].levels, data.parts["train"].values[:, 0]
    assert (set(levels), other) == ({f"town {i}" for i in range(30, 130)}, "(other)")
    assert ((values == 100) == (codes < 30)).all()


@pytest.mark.parametrize("filled", [["x"], ["1"], ["clerk", "smith"], ["3.5", "41", "7", "12"]])
def test_being_blank_is_learned(filled):
    rng = RNG(0)
    blank = rng.random(400) < 0.5
    cells = np.where(blank, "", rng.choice(filled, 400))
    frame = pd.DataFrame({"c": cells, "age": rng.random(400), "y": blank ^ (rng.random(400) < 0.1)})
    fitted = fit(frame, **QUICK)
    assert all(scores(fitted, kind)["accuracy"] > 0.82 for kind in fitted.models)


def test_a_ticked_last_column_is_the_label_and_other_candidates_are_named():
    table = {"sex": ["m", "f"] * 10, "x": np.arange(20) / 3}
    data = load(columns(**table, died=["x", "", "", ""] * 5))
    assert (data.label.name, data.parts["train"].y.tolist()) == ("died", [1, 0, 0, 0] * 5)
    assert "Other two-valued columns, which --label can choose: sex." in data.notes
    with pytest.raises(InputError, match="could be sex, fate"):
        load(columns(**table, fate=["died", "", "", ""] * 5))


def noise(rows, features, rng):
    return (
        pd.DataFrame(rng.normal(size=(rows, features)))
        .add_prefix("x")
        .assign(y=rng.integers(2, size=rows))
    )


def assert_kept_together(data, key):
    train, test = (key[part.places] for part in data.parts.values())
    assert not set(train) & set(test) and 0.2 < len(test) / len(key) < 0.3
    fold = assign_folds(data.train, 0)
    assert (pd.Series(fold).groupby(train).nunique() == 1).all()


def test_copies_stay_together_so_noise_scores_near_chance():
    key = RNG(1).permutation(np.repeat(np.arange(100), 4))
    frame = noise(100, 10, RNG(0)).iloc[key].reset_index(drop=True)
    fitted = fit(frame, l2=0.1, epochs=500)
    assert_kept_together(fitted.data, key)
    assert scores(fitted)["accuracy"] < 0.75 and "Copies of a row" in " ".join(
        fitted.results["notes"]
    )
    assert scores(fit(frame, l2=0.1, epochs=500, group="none"))["accuracy"] > 0.9


@pytest.mark.parametrize(("name", "options"), [("patient_id", {}), ("farm", {"group": "farm"})])
def test_rows_of_one_subject_stay_together(name, options):
    key = np.repeat(np.arange(100), 6)
    data = prepare(noise(600, 3, RNG(0)).assign(**{name: key + 1000}), label="y", **options)
    assert_kept_together(data, key)
    assert name in data.sample.left_out and data.sample.dependence.subjects == [name]


@pytest.mark.parametrize(
    "X", [RNG(0).integers(2, size=(400, 3)), RNG(0).normal(size=(2000, 2)).round(2)]
)
def test_rows_that_match_by_chance_are_split_as_ever(X):
    data = prepare(X, X[:, 0] > 0)
    assert sum(len(set(part.groups)) for part in data.parts.values()) == len(X)


def test_folds_are_stratified():
    y = np.repeat([0, 1], [90, 10])
    assert np.bincount(fold_of_rows(y, np.arange(100), 5, 0), y).tolist() == [2] * 5


def test_a_sample_keeps_a_rare_class_and_says_what_each_row_stands_for():
    y = (np.arange(50_000) % 500 == 0).astype(int)
    rows, weights = sample_keeping_rare(y, 1000)
    assert (len(rows), y[rows].sum()) == (1000, 100)
    assert np.bincount(y[rows], weights) == pytest.approx(np.bincount(y))


def test_labels_taken_from_the_table_leave_its_features():
    frame = noise(40, 2, RNG(0))
    for y in (frame.y, frame.y.to_numpy(), frame.y == 1):
        assert names(prepare(frame, y)) == ["x0", "x1"]


def test_a_number_that_is_both_a_name_and_a_position_is_refused():
    frame = pd.DataFrame(RNG(0).integers(2, size=(40, 3)))
    with pytest.raises(InputError, match="Write 'column_2' for the first meaning"):
        prepare(frame, label=1)
    assert (
        prepare(frame, label=0).label.name
        == prepare(frame.values, label=1).label.name
        == "column_1"
    )
