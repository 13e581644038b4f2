import csv
import io
import json
import os
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import EXAMPLE, RNG, ROOT, SAVED, columns, fit, given_model, prepare, write
from hypothesis import given
from hypothesis import strategies as st

import bc_lab
from bc_core.model import sigmoid
from bc_lab import InputError, cli
from bc_lab.model.scores import Intervals
from bc_lab.read import delimited


@pytest.fixture
def predict(capsys):
    def run(text, model=SAVED, *options):
        Path("new.csv").write_text(text, encoding="utf-8")
        cli.main(["predict", str(model), "new.csv", *options])
        out, err = capsys.readouterr()
        return list(csv.DictReader(io.StringIO(out))), err

    return run


def save_a_model_of(table):
    """One that has read the table's columns, without training."""
    given_model(prepare(table, test_fraction=0), [1, -1, 2, 0.5, 1]).classifier.save("m.json")


def probabilities(rows):
    return [float(row["probability"]) for row in rows]


def test_a_saved_model_gives_the_fits_probabilities(predict):
    fitted = fit(EXAMPLE, l2=1, epochs=300, degree=2, activation="tanh")
    for trained in fitted.models.values():
        trained.classifier.save("model.json")
        rows, _ = predict(EXAMPLE.read_text(), "model.json")
        assert [row["tray_id"] for row in rows] == [str(i) for i in range(1, 401)]
        for name, part in fitted.data.parts.items():
            found = np.array(probabilities(rows))[part.places - 2]
            np.testing.assert_allclose(found, sigmoid(trained.logits[name]), atol=1e-12)
        assert all(
            (row["prediction"] == "yes") == (float(row["probability"]) > 0.5) for row in rows
        )


def test_a_format_1_model_means_what_the_docs_say(predict):
    saved = json.loads(SAVED.read_text())
    temperature, water, _ = saved["encoder"]["features"]
    t, w = ((x - f["centre"]) / f["scale"] for x, f in [(20, temperature), (300, water)])
    terms = np.array([t, w, 0, 1, t * t, t * w, w * w])  # sand is the third soil
    a = (terms - saved["encoder"]["centres"]) / saved["encoder"]["scales"]
    for layer in saved["layers"]:
        z = a @ layer["W"] + layer["b"]
        a = np.maximum(z, 0)
    rows, _ = predict("temperature,water_ml,soil\n20,300,sand\n")
    assert probabilities(rows) == pytest.approx(1 / (1 + np.exp(-z)), abs=1e-6)
    assert rows[0]["prediction"] == "yes"


@pytest.mark.parametrize(
    "name", [path.stem for path in sorted(SAVED.parent.glob("*.json")) if path != SAVED]
)
def test_saved_models_predict_as_they_did_when_saved(predict, name):
    model, rows, before = (
        SAVED.with_name(name + end) for end in (".json", ".csv", ".predictions.csv")
    )
    expected = list(csv.DictReader(io.StringIO(before.read_text(encoding="utf-8"))))
    bc_lab.load(model).save("again.json")
    for each in (model, "again.json"):
        found, _ = predict(rows.read_text(encoding="utf-8"), each)
        assert probabilities(found) == pytest.approx(probabilities(expected), abs=1e-14)
        assert [row["prediction"] for row in found] == [row["prediction"] for row in expected]


CELLS = {
    "ratio": ["7.500", "3.071", "0.25", "12", "", "NA", "1.5e1"],
    "pay": ['"1,200"', '"$2,500.75"', "800", "$15", ""],
    "icd": ["250.10", "401.9", "428.0", "V45.81", "V10.3", "E849.7", "250.1", ""],
    "glazed": ["True", "False", "1", "0", "TRUE", ""],
    "geno": ["AA", "Aa", "aa", "zz"],
    "items": ['"1,5"', '"4,8"', "x", "7"],
}


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """A default network on columns whose cells could be read in more than one way."""
    rng, folder = RNG(0), tmp_path_factory.mktemp("awkward")
    seen = CELLS | {"pay": ['"$1,200"', '"$2,500.75"', "$15"], "icd": CELLS["icd"][:6]}
    seen |= {"glazed": ["True", "False"], "geno": CELLS["geno"][:3]}
    rows = [[rng.choice(cells) for cells in seen.values()] for _ in range(400)]
    labels = [
        (row[3] == "True") + (row[2] == "250.10") + (row[0] == "12") > rng.random() * 2
        for row in rows
    ]
    lines = [
        ",".join([*row, str(y)]) for row, y in zip([CELLS, *rows], ["y", *labels], strict=True)
    ]
    fit(write("\n".join(lines), folder / "t.csv"), ignore="items", test_fraction=0.25).network.save(
        folder / "m.json"
    )
    return folder / "m.json"


def predict_rows(model, rows):
    text = "".join(",".join(row) + "\n" for row in [CELLS, *rows])
    with warnings.catch_warnings(action="ignore"):
        return bc_lab.predict(model, write(text)).probability.tolist()


@given(st.lists(st.tuples(*map(st.sampled_from, CELLS.values())), min_size=2, max_size=6))
def test_a_row_gets_the_same_probability_alone_as_among_others(awkward, rows):
    alone = [p for row in rows for p in predict_rows(awkward, [row])]
    assert predict_rows(awkward, rows) == pytest.approx(alone, abs=1e-12)


def test_cells_that_mean_the_same_and_cells_that_do_not(awkward):
    usual = ["7.500", "$15", "250.10", "True", "AA", "7"]
    changes = [(0, "7.5"), (1, "15"), (3, "1"), (5, '"1,5"'), (2, "250.1"), (3, "0"), (4, "aa")]
    p, *others = predict_rows(
        awkward, [usual, *([*usual[:j], c, *usual[j + 1 :]] for j, c in changes)]
    )
    assert [abs(other - p) < 1e-12 for other in others] == [True] * 4 + [False] * 3


def test_the_docs_steps_rebuild_a_default_networks_predictions(awkward):
    saved = json.loads(awkward.read_text())
    row = [None, 2500.75, "V10.3", "False", None]  # a gap, and at the end an unseen category
    inputs = []
    for term in saved["terms"]:
        feature, x = saved["features"][term["of"][0]], row[term["of"][0]]
        if term["kind"] == "level":
            value = term["centre"] if x is None else x == feature["levels"][term["level"]]
        elif term["kind"] == "missing":
            value = x is None
        elif term["kind"] == "curve":
            value = np.interp(feature["fill"] if x is None else x, term["x"], term["y"])
        else:
            value = ((feature["fill"] if x is None else x) - feature["centre"]) / feature["scale"]
        inputs.append(np.float32((value - term["centre"]) / term["scale"]))
    logits = []
    for layers in saved["members"]:
        a = np.array(inputs, float)
        for layer in layers:
            z = a @ layer["W"] + layer["b"]
            a = np.maximum(z, 0)
        logits.append(z.item())
    [p] = predict_rows(awkward, [["", '"$2,500.75"', "V10.3", "False", "zz", ""]])
    assert len(logits) > 1 and p == pytest.approx(sigmoid(np.mean(logits)), abs=1e-7)


def test_an_unseen_category_gets_the_average_not_the_commonest():
    kind = np.resize(["a"] * 6 + ["b"] * 4, 400)
    model = given_model(prepare(kind[:, None], kind == "a", test_fraction=0), [3]).classifier
    with pytest.warns(UserWarning, match=r"1 cell \(c\) unseen in training"):
        p = model.predict_proba([["a"], ["b"], ["c"]])
    a, b, c = np.log(p / (1 - p))
    assert c == pytest.approx(0.6 * a + 0.4 * b, abs=1e-5)


def test_a_bare_number_where_training_had_percentages_is_refused(predict):
    save_a_model_of(write(columns(rate=[f"{i}%" for i in range(20, 60)], y=[0, 1] * 20)))
    with pytest.raises(InputError, match=r"'0.8' is not a number in %"):
        predict("rate\n0.8\n", "m.json")


def test_a_column_that_contradicts_the_models_decimal_mark_is_refused(predict):
    save_a_model_of(EXAMPLE)
    text = "temperature;water_ml;soil\n1.200;3;clay\n20,5;3;clay\n"
    with pytest.raises(InputError, match=r"'1.200' could be 1.2 or 1200"):
        predict(text, "m.json")
    assert len(predict(text, "m.json", "--decimal", ",")[0]) == 2


@pytest.mark.parametrize("first", ["T1,,,sand", "T1,NA,?,", "T1,,,", "#1,20,,clay"])
def test_a_first_row_of_gaps_is_kept(predict, first):
    assert (
        len(
            predict(f"tray,temperature,water_ml,soil\n{first}\nT2,20,200,loam\nT3,21,210,loam\n")[0]
        )
        == 3
    )


@pytest.mark.parametrize("gap", ["NA", "", '""'])
def test_a_gap_in_a_single_column_is_a_row(predict, gap):
    save_a_model_of(write(columns(hours=np.arange(40) / 3, y=[0, 1] * 20)))
    assert len(predict(f"hours\n{gap}\n2\n{gap}\n3\n", "m.json")[0]) == 4


def test_values_far_outside_training_are_noted_and_counted_over_all_pieces(predict, monkeypatch):
    save_a_model_of(EXAMPLE)
    monkeypatch.setattr(delimited, "PIECE", 30)
    rows, notes = predict("temperature,water_ml,soil\n" + "520,9,clay\n45,9,clay\n" * 9, "m.json")
    assert len(rows) == 18 and "temperature: 9 values (520) far outside the training range" in notes


def test_a_late_error_leaves_no_output(predict, monkeypatch, capsys):
    monkeypatch.setattr(delimited, "PIECE", 30)
    write("earlier", "out.csv")
    for options in ([], ["--output", "out.csv"]):
        with pytest.raises(InputError, match="line 52"):
            predict(
                "temperature,water_ml,soil\n" + "20,9,clay\n" * 50 + "x,9,clay\n", SAVED, *options
            )
    assert (capsys.readouterr().out, Path("out.csv").read_text()) == ("", "earlier")


def test_the_threshold_is_saved_and_can_be_overridden(predict):
    fit(EXAMPLE, threshold=0.2, l2=1, epochs=300).network.save("m.json")
    for cut, options in [(0.2, []), (0.9, ["--threshold", "0.9"])]:
        rows, _ = predict(EXAMPLE.read_text(), "m.json", *options)
        assert [row["prediction"] == "yes" for row in rows] == [
            p > cut for p in probabilities(rows)
        ]


def test_predicting_on_predictions_gives_the_same(predict, capsys):
    text = columns(
        change=[f"{i / 10}%" for i in range(-20, 20)], c=["=a", "-b"] * 20, y=[0, 1, 1, 1] * 10
    )
    save_a_model_of(write(text))
    cli.main(["predict", "m.json", "t.csv", "--output", "once.csv"])
    rows, notes = predict(Path("once.csv").read_text(), "m.json")
    assert not notes and all(row["probability"] == row["probability (input)"] for row in rows)


def test_prediction_imports_no_training_code():
    script = f"""
import sys
import warnings
from bc_lab import cli
cli.main(["predict", {str(SAVED)!r}, {str(EXAMPLE)!r}])
unwanted = ("tensorflow", "sklearn", "matplotlib", "bc_lab.train", "bc_lab.prepare", "bc_lab.show")
assert not [name for name in sys.modules if name.startswith(unwanted)]
"""
    subprocess.run(
        [sys.executable, "-c", script],
        check=True,
        capture_output=True,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
    )


def test_columns_are_matched_by_name_and_surprises_are_reported(predict):
    fill = bc_lab.load(SAVED).encoder.features[2]  # format 1 has no better answer for peat
    usual, _ = predict(f"temperature,water_ml,soil\n20.5,300,clay\n9,40,{fill.show(fill.fill)}\n")
    rows, notes = predict("Soil;extra;Water ml;temperature\nCLAY;007;300;20,5\npeat;;40;9\n")
    assert probabilities(rows) == probabilities(usual)
    assert rows[0]["extra"] == "007" and "peat" in notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("temperature,soil\n20,clay\n", "no column 'water_ml'"),
        (
            "temperature,water_ml,soil\n20,3,clay\n21,lots,clay\n",
            "line 3, column 'water_ml': 'lots'",
        ),
        ("temperature,water_ml,soil\n20,3 l,clay\n", "line 2, column 'water_ml': '3 l'"),
    ],
)
def test_unusable_rows_are_refused(predict, text, message):
    with pytest.raises(InputError, match=message):
        predict(text)


def test_without_headers_the_label_may_be_absent(predict):
    Path("t.csv").write_text("".join(f"{i % 2},{i % 2 + i / 90},{i % 7}\n" for i in range(40)))
    fit("t.csv", l2=1, epochs=50).logistic.save("m.json")
    whole, bare = (probabilities(predict(text, "m.json")[0]) for text in ("1,0.2,5\n", "0.2,5\n"))
    assert whole == bare
    with pytest.raises(InputError, match="needs the 3 columns"):
        predict("9,1,0.2,5\n", "m.json")


def test_formulas_stay_text_and_numbers_stay_numbers(predict):
    cells = ["=1+1", "@x", "+A1", "-1+1", "-1", "-1.5e3", "-", "-0.6%", "＝1+1", "x;=1+1"]
    rows, _ = predict("temperature,water_ml,soil,=h\n" + "".join(f"9,4,clay,{c}\n" for c in cells))
    assert [row["'=h"] for row in rows] == [
        *(f"'{c}" for c in cells[:4]),
        *cells[4:8],
        "'＝1+1",
        "x;'=1+1",
    ]


def test_predicting_on_a_dataframe_keeps_it_whole():
    frame = pd.DataFrame(
        {"soil": "loam", "water_ml": [280, 0], "temperature": [23, None]}, ["a", "b"]
    )
    with pytest.warns(UserWarning, match="1 missing value"):
        result = bc_lab.predict(SAVED, frame)
    assert result.prediction.to_dict() == {"a": "yes", "b": "no"}
    pd.testing.assert_frame_equal(result.iloc[:, :3], frame)


MAY_BE_NULL = {"limits", "cut", "record", "test", *Intervals.__struct_fields__}
MAY_BE_EMPTY = {"codes", "importance"}


def places(node):
    """Every (container, key) in a JSON document, down the first item of each list."""
    for key in node if isinstance(node, dict) else range(len(node))[:1]:
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


@pytest.mark.parametrize("name", ["format_1", "format_2", "format_3"])
def test_damage_anywhere_in_a_model_is_refused(name):
    saved = json.loads(SAVED.with_stem(name).read_text(encoding="utf-8"))
    for node, key in list(places(saved)):
        original = node[key]
        for damage in (None, float("nan"), {}, [[None]]):
            is_allowed = (damage is None and key in MAY_BE_NULL) or (
                damage == {} and key in MAY_BE_EMPTY
            )
            if damage != original and not is_allowed:
                node[key] = damage
                write(json.dumps(saved), "m.json")
                with pytest.raises(InputError, match="damaged"):
                    bc_lab.load("m.json")
        node[key] = original
    for text, message in [
        (SAVED.read_text()[:900], "damaged"),
        ('{"format_version": 4}', "Upgrade"),
    ]:
        Path("m.json").write_text(text)
        with pytest.raises(InputError, match=message):
            bc_lab.load("m.json")


WITHOUT_TRAINING = {
    "--help": None,
    "predict network.json results.json": None,
    "predict network.json results.json --output ./results.json": "overwrite the input",
    "predict network.json results.json --output network.json": "overwrite the input",
    "fit results.json --output .": "overwrite the input",
    "check network.json results.json": None,
    "fit absent.csv": "cannot read absent.csv",
    "fit results.json --axes soil,tray_id": "--axes needs two of the features",
    "fit results.json --hidden 10,0": "--hidden: must be a whole number",
    "fit results.json --hidden 2000,2000": "weights is past the limit",
    "fit results.json --degree 20 --features 1,2,3,4 --hidden 2000": "past the limit",
    "sweep xor --hidden 2 4 --l2 1 2": "exactly one option",
}
EACH_IN_TURN = """
import contextlib, io, json, runpy, sys
found = []
for line in sys.argv[1:]:
    sys.argv[1:] = line.split()
    with contextlib.redirect_stderr(io.StringIO()) as errors:
        try:
            runpy.run_module("bc_lab", run_name="__main__")
        except SystemExit as end:
            found.append([end.code, errors.getvalue()])
print(json.dumps(found))
"""


def test_commands_that_do_not_train_never_load_tensorflow():
    shutil.copy(SAVED, "network.json")
    shutil.copy(EXAMPLE, "results.json")  # a table that a fit's own output would replace
    Path("tensorflow.py").write_text("raise SystemExit('TensorFlow was imported')")
    command = [sys.executable, "-c", EACH_IN_TURN, *WITHOUT_TRAINING]
    out = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(ROOT)})
    found = json.loads(out.splitlines()[-1])
    for (line, message), (status, errors) in zip(WITHOUT_TRAINING.items(), found, strict=True):
        assert bool(status) == bool(message), (line, status, errors)
        assert not message or (message in errors and errors.count("\n") == 1), line
    assert Path("results.json").read_bytes() == EXAMPLE.read_bytes()
