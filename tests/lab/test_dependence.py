"""Test rows stand for new rows: subjects stay together, time runs forwards, small tables rotate."""

import numpy as np
import pandas as pd
import pytest
from helpers import RNG, fit, names, noisy_line, prepare

from bc_core.model import cross_entropy
from bc_lab import InputError
from bc_lab.evaluate.results import SharedSubjects
from bc_lab.evaluate.suspects import find_suspects
from bc_lab.prepare.dataset import quarters
from bc_lab.train.folds import assign_folds
from benchmarks import simulations

PATIENT = np.arange(400) // 5
DAYS = pd.date_range("2021-01-01", periods=200)


def visits(**columns):
    rng = RNG(0)
    height, y = rng.normal(170, 9, 80).round(3), rng.integers(2, size=80)
    return pd.DataFrame(columns).assign(
        height=height[PATIENT], weight=rng.normal(size=400), y=y[PATIENT]
    )


def assert_no_patient_is_parted(data):
    train, test = (PATIENT[part.positions] for part in data.parts.values())
    assert not set(train) & set(test)
    assert (pd.Series(assign_folds(data.train, 0)).groupby(train).nunique() == 1).all()


@pytest.mark.parametrize(
    "values",
    [1001 + PATIENT, [f"S-{k:03}" for k in PATIENT], RNG(1).integers(10**6, 10**7, 80)[PATIENT]],
    ids=["packed", "words", "long"],
)
@pytest.mark.parametrize("name", ["USUBJID", "who"])
def test_subjects_are_found_whatever_they_are_called(name, values):
    data = prepare(visits(**{name: values}))
    assert_no_patient_is_parted(data)
    assert names(data) == ["height", "weight"] and name in data.sample.dependence.subjects


def test_a_measurement_that_is_fixed_for_each_subject_groups_and_stays():
    data = prepare(visits(income=RNG(1).integers(9_000, 200_000, 80)[PATIENT]))
    assert_no_patient_is_parted(data)
    assert names(data) == ["income", "height", "weight"]


def test_a_weak_name_needs_only_one_sign():
    frame = visits(pid=PATIENT + 7).assign(y=RNG(2).integers(2, size=400))
    assert prepare(frame).sample.dependence.subjects == ["pid"]
    for name, step in (("age", 1), ("paid", 1), ("uric acid", 0.1)):
        other = frame.assign(pid=frame.pid * step).rename(columns={"pid": name})
        assert not prepare(other).sample.dependence.subjects


def test_an_age_and_its_band_name_nobody():
    age = RNG(0).integers(20, 80, 600)
    frame = pd.DataFrame({"age": age, "band": age // 20, "x": RNG(1).random(600), "y": age % 7 < 3})
    assert not prepare(frame).sample.dependence.subjects


def test_rows_that_share_any_identifier_stay_together():
    visit = np.r_[0, np.arange(399)] + 5000
    frame = visits(visit_id=visit, patient_id=PATIENT).drop(columns="height")
    assert_no_patient_is_parted(prepare(frame))


def test_a_named_index_counts():
    frame = visits(patient_id=PATIENT).drop(columns="height").set_index("patient_id")
    assert_no_patient_is_parted(prepare(frame))
    assert_no_patient_is_parted(prepare(frame.rename_axis("farm"), group="farm"))


def test_a_gap_names_nobody():
    frame = visits(patient_id=np.where(PATIENT < 20, "NA", PATIENT.astype(str)))
    assert np.bincount(prepare(frame, group="patient_id").sample.dependence.groups).max() == 5


def test_copies_join_the_subjects_that_they_belong_to():
    frame = visits(patient_id=PATIENT)
    frame.iloc[0:100:5, 1:] = frame.iloc[100:200:5, 1:].to_numpy()
    groups = prepare(frame, group="patient_id").sample.dependence.groups
    assert (groups[:100] == groups[100:200]).all() and len(set(groups)) == 60


def test_a_test_table_of_the_same_subjects_is_the_first_warning():
    frame = visits(patient_id=PATIENT)
    train, test = frame[:300], frame[200:].assign(weight=lambda rows: rows.weight + 1)
    assert find_suspects(prepare(train, test=test))[0] == SharedSubjects(["patient_id"], 100, 200)
    assert not find_suspects(prepare(train, test=frame[300:]))


def dated(days):
    X, y = noisy_line(200)
    return pd.DataFrame({"day": days, "x": X[:, 0], "y": y})


@pytest.mark.parametrize(
    "form", [None, "%Y%m%d", "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M", "%d %b %Y"]
)
@pytest.mark.parametrize(
    "order",
    [np.arange(200), np.arange(200)[::-1], np.arange(200).reshape(50, 4).T.ravel()],
    ids=["up", "down", "sites"],
)
def test_the_latest_rows_are_tested_and_folds_are_blocks(form, order):
    data = prepare(dated(DAYS[order].strftime(form) if form else DAYS[order]))
    assert sorted(order[data.parts["test"].positions]) == list(range(150, 200))
    assert (assign_folds(data.train, 0) == order[data.train.positions] // 30).all()


def test_what_decides_a_split_by_time():
    def time(frame, **options):
        return prepare(frame, **options).sample.dependence.time

    shuffled, subjects = (
        dated(RNG(0).permutation(DAYS)),
        dated(DAYS).assign(user_id=np.arange(200) % 40),
    )
    assert [time(dated(DAYS), time="none"), time(shuffled), time(subjects, label="y")] == [None] * 3
    assert [time(shuffled, time="day"), time(subjects, label="y", time="day")] == ["day"] * 2
    assert time(dated(DAYS).set_index("day")) == time(dated(45_000 + np.arange(200))) == "day"


def test_a_year_is_never_parted_and_is_no_feature():
    years = 2015 + np.arange(200) % 5
    data = prepare(dated(years), time="day")
    assert set(years[data.parts["test"].positions]) == {2019} and names(data) == ["x"]


@pytest.mark.parametrize(
    ("days", "message"),
    [
        ([f"{a}/{b}/2020" for a, b in RNG(0).integers(1, 13, (200, 2))], "day or its month first"),
        (["early", "late"] * 100, "'early' is no date or number"),
    ],
)
def test_a_time_that_cannot_be_ordered_is_refused(days, message):
    with pytest.raises(InputError, match=message):
        prepare(dated(days), time="day")


def test_a_label_with_a_long_memory_gets_fewer_blocks():
    frames = simulations.random_walk(RNG(0)), dated(DAYS)
    walk, plain = (
        len(set(prepare(f, test_fraction=0.5).parts["test"].alike[:, 1])) for f in frames
    )
    assert walk <= 5 and plain == 10


def test_a_small_table_tests_every_row_once_and_saves_models_of_all():
    X, y = noisy_line(200)
    fitted = fit(X, y)
    results, rounds = fitted.results, fitted.tested["network"].rounds
    assert (results["rows"]["train"], results["rows"]["test"], results["split"]["rounds"]) == (
        200,
        200,
        4,
    )
    logits = np.full(200, np.nan)
    for each in rounds:
        held = each.data.parts["test"].positions
        assert not set(held) & set(each.data.train.positions)
        assert each.classifier.encoder.features[0].centre == pytest.approx(
            np.delete(X[:, 0], held).mean()
        )
        logits[held] = each.classifier.logits(X[held])
    assert results["models"]["network"]["test"]["cost"] == pytest.approx(
        cross_entropy(logits, y).mean()
    )
    lines = fitted.test_predictions().decode().splitlines()[1:]
    assert [line.split(",")[:2] for line in lines] == [[str(i), str(k)] for i, k in enumerate(y)]
    assert fit(X, y, test_fraction=0.25).results["rows"]["test"] == 50


def test_which_tables_are_small():
    def rounds(ones, rows):
        return len(quarters(prepare(RNG(0).random((rows, 2)), np.arange(rows) < ones), 0))

    assert [rounds(399, 1000), rounds(400, 1000), rounds(50, 10_001)] == [4, 0, 0]
    assert not quarters(prepare(dated(DAYS)), 0)


@pytest.mark.parametrize("kind", ["small", "grouped", "dated"])
def test_noise_is_not_called_a_signal(kind):
    """The quick form of benchmarks/simulations.py."""
    (draw, rows), rng = simulations.KINDS[kind], RNG(0)
    fits = (fit(simulations.table(draw, min(rows, 300), 0, rng)) for _ in range(3))
    assert not any(map(simulations.claims_a_signal, fits))
