import csv
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bc_lab
from bc_core.model import sigmoid
from bc_lab import InputError, cli

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/germination.csv"
SAVED = ROOT / "tests/saved_models/format_1.json"  # never to be rewritten


@pytest.fixture
def predict(capsys):
    def run(text, model=SAVED):
        Path("new.csv").write_text(text, encoding="utf-8")
        cli.main(["predict", str(model), "new.csv"])
        out, err = capsys.readouterr()
        return list(csv.DictReader(io.StringIO(out))), err

    return run


def probabilities(rows):
    return [float(row["probability"]) for row in rows]


def test_a_saved_model_gives_the_fits_probabilities(predict):
    fit = bc_lab.fit(EXAMPLE, l2=1, epochs=300, degree=2, activation="tanh")
    for trained in fit.models.values():
        trained.classifier.save("model.json")
        rows, _ = predict(EXAMPLE.read_text(), "model.json")
        assert [row["tray_id"] for row in rows] == [str(i) for i in range(1, 401)]
        for name, part in fit.data.parts.items():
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


def test_columns_are_matched_by_name_and_surprises_are_reported(predict):
    fill = bc_lab.load(SAVED).encoder.features[2]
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
    bc_lab.fit("t.csv", l2=1, epochs=50).logistic.save("m.json")
    whole, bare = (probabilities(predict(text, "m.json")[0]) for text in ("1,0.2,5\n", "0.2,5\n"))
    assert whole == bare
    with pytest.raises(InputError, match="needs the 3 columns"):
        predict("9,1,0.2,5\n", "m.json")


def test_formulas_stay_text_and_numbers_stay_numbers(predict):
    cells = ["=1+1", "@x", "+A1", "-1+1", "-1", "-1.5e3", "-"]
    rows, _ = predict("temperature,water_ml,soil,=h\n" + "".join(f"9,4,clay,{c}\n" for c in cells))
    assert [row["'=h"] for row in rows] == ["'=1+1", "'@x", "'+A1", "'-1+1", "-1", "-1.5e3", "-"]


def test_predicting_on_a_dataframe_keeps_it_whole():
    frame = pd.DataFrame(
        {"soil": "loam", "water_ml": [280, 0], "temperature": [23, None]}, ["a", "b"]
    )
    with pytest.warns(UserWarning, match="1 missing value"):
        result = bc_lab.predict(SAVED, frame)
    assert result.prediction.to_dict() == {"a": "yes", "b": "no"}
    pd.testing.assert_frame_equal(result.iloc[:, :3], frame)


def places(node):
    """Every (container, key) in a JSON document, down the first item of each list."""
    for key in node if isinstance(node, dict) else range(len(node))[:1]:
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def test_damage_anywhere_in_a_model_is_refused():
    saved = json.loads(SAVED.read_text())
    for node, key in list(places(saved)):
        original = node[key]
        for node[key] in (None, float("nan"), {}, [[None]]):
            Path("m.json").write_text(json.dumps(saved))
            with pytest.raises(InputError, match="damaged"):
                bc_lab.load("m.json")
        node[key] = original
    for text, message in [
        (SAVED.read_text()[:900], "damaged"),
        ('{"format_version": 2}', "Upgrade"),
    ]:
        Path("m.json").write_text(text)
        with pytest.raises(InputError, match=message):
            bc_lab.load("m.json")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--help", None),
        ("predict network.json results.json", None),
        ("predict network.json results.json --output ./results.json", "overwrite the input"),
        ("predict network.json results.json --output network.json", "overwrite the input"),
        ("fit results.json --output .", "overwrite the input"),
        ("fit absent.csv", "cannot read absent.csv"),
        ("fit results.json --axes soil,tray_id", "--axes needs two of the features"),
        ("fit results.json --hidden 10,0", "--hidden: must be a whole number"),
        ("fit results.json --hidden 2000,2000", "weights is past the limit"),
        ("fit results.json --degree 20 --features 1,2,3,4 --hidden 2000", "past the limit"),
        ("sweep xor --hidden 2 4 --l2 1 2", "exactly one option"),
    ],
)
def test_commands_that_do_not_train_never_load_tensorflow(arguments, message):
    shutil.copy(SAVED, "network.json")
    shutil.copy(EXAMPLE, "results.json")  # a table that a fit's own output would replace
    Path("tensorflow.py").write_text("raise SystemExit('TensorFlow was imported')")
    result = subprocess.run(
        [sys.executable, "-m", "bc_lab", *arguments.split()],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert bool(result.returncode) == bool(message), result.stderr
    assert not message or (message in result.stderr and result.stderr.count("\n") == 1)
    assert Path("results.json").read_bytes() == EXAMPLE.read_bytes()
