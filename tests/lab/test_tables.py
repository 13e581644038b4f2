"""Files as people save them give the values of the clean file, or an error that names the cause."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bc_lab import InputError, read_table
from bc_lab.prepare.dataset import prepare
from bc_lab.read import cells

CLEAN = """size,weight,town,ok
1.5,-1200.5,Köln,yes
2.25,30,New York,no
3,4500,Köln,no
4.75,-0.5,New York,yes
5.5,60,Köln,yes
6,7000.25,New York,no
"""
VALUES = [[1.5, -1200.5, 0], [2.25, 30, 1], [3, 4500, 0], [4.75, -0.5, 1], [5.5, 60, 0]]
VALUES += [[6, 7000.25, 1]]
HEADER, BODY = CLEAN.split("\n", 1)
SEMICOLONS = CLEAN.replace(",", ";")
GERMAN = SEMICOLONS.replace(".", ",")


def load(content, **options):
    Path("t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    reading = {key: options.pop(key) for key in ("header", "decimal", "encoding") if key in options}
    return prepare(read_table("t.csv", **reading), **{"test_fraction": 0} | options)


def columns(**data):
    return pd.DataFrame(data).to_csv(index=False)


def names(data):
    return [feature.name for feature in data.features]


SAME = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": "  " + CLEAN.replace(",", "    ").replace("\n", " \n  "),
    "single spaces": CLEAN.replace("New York", '"New York"').replace(",", " "),
    "padded": CLEAN.replace(",", " , "),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1200", "1.200").replace("4500", "4.500"),
    "thousands spaces": GERMAN.replace("1200", "1\xa0200"),
    "thousands commas": CLEAN.replace("-1200.5", '"-1,200.5"').replace("4500", '"4,500"'),
    "accountants": CLEAN.replace("-1200.5", "(1200.5)").replace("-0.5", "0.5-"),
    "minus sign": CLEAN.replace("-", "−"),
    "units": re.sub(r"(?m)^([\d.]+),", r"\1 kg,", CLEAN),
    "currency": re.sub(r"(?m)^([\d.]+),", r"$\1,", CLEAN),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "split accent": CLEAN.replace("ö", "o\u0308", 1),
    "title": "Trial 7, spring\n\n" + CLEAN,
    "padded title": "Trial 7,,,\nExported,2024-01-02,,\n,,,\n" + CLEAN,
    "numpy.savetxt": "# " + CLEAN.replace("New York", '"New York"').replace(",", " "),
    "sep line": "sep=;\n" + SEMICOLONS,
    "group row": ",Measures,,Result\n" + CLEAN,
    "units row": f"{HEADER}\ncm,g,,\n{BODY}",
    "empty rows": CLEAN.replace("no\n", "no\n\n,,,\n  \n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": f"{HEADER}\n" + BODY.replace("\n", ",\n"),
    "footer": CLEAN + "Total,10389.25,,3\n\nSource: our lab\n",
    "comments": "# made by hand\n" + CLEAN.replace("3,4500", "# checked, twice\n3,4500"),
    "spellings": CLEAN.replace("yes", "Yes ", 1).replace("no", "NO", 1),
    "pandas' index": pd.DataFrame(
        [r.split(",") for r in BODY.splitlines()], columns=HEADER.split(",")
    ).to_csv(),
    "R's row names": f"{HEADER}\n"
    + "".join(f'"{i}",{r}\n' for i, r in enumerate(BODY.splitlines(), 1)),
}


@pytest.mark.parametrize("form", SAME)
def test_each_form_reads_as_the_clean_file(form):
    data = load(SAME[form])
    assert names(data) == ["size", "weight", "town"]
    assert data.features[2].levels == ["Köln", "New York"]
    assert data.parts["train"].values.tolist() == VALUES
    assert data.parts["train"].y.tolist() == [1, 0, 0, 1, 1, 0]


@pytest.mark.parametrize("text", [BODY, "Trial 7\n" + BODY, GERMAN.split("\n", 1)[1]])
def test_without_a_header_no_row_is_lost(text):
    data = load(text)
    assert (data.label.name, data.parts["train"].values.tolist()) == ("column_4", VALUES)


@pytest.mark.parametrize("header", ["0,1,2", "0,1,label", "2019,2020,ok", "a,b,1"])
def test_numbers_as_column_names(header):
    data = load(
        f"{header}\n" + "".join(f"{i / 7},{i % 3 / 4},{2 * (i % 2) + 3}\n" for i in range(9))
    )
    assert [*names(data), data.label.name] == header.split(",")


def test_a_table_of_words_only():
    body = "red,round,yes\ngreen,long,no\n" * 3 + "green,round,yes\n"
    assert names(load("colour,shape,ripe\n" + body)) == ["colour", "shape"]
    assert len(load(body).parts["train"].y) == 7


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("4.75", "approx 12"), "t.csv, line 5, column 'size': 'approx 12' is not"),
        (CLEAN.replace("4.75", "inf"), "line 5, column 'size': 'inf'"),
        (CLEAN.replace("4.75", "4.75 kg"), "line 5, column 'size': '4.75 kg'"),
        (BODY.replace("1.5,", "approx 12,"), "line 1, column 'column_1': 'approx 12'"),
        (
            "T\n\n" + CLEAN.replace("Köln", '"Kö\nln"', 1).replace("4.75", "x"),
            "line 8, column 'size'",
        ),
        (CLEAN.replace("3,4500,", "3,"), "line 4 has 3 cells instead of 4"),
        (CLEAN.replace("4500", "4,500"), "line 4 has 5 cells instead of 4"),
        (CLEAN.replace("3,4500,Köln", '3,4500,"Köln'), "line 4: a quote"),
        ("size,weight,ok\n" + BODY, "line 1 has 3 names, but the rows have 4"),
        (CLEAN.replace("no", "maybe", 1), r"line 3.*'yes' \(3\), 'no' \(2\), 'maybe' \(1\)"),
        ("x,y\n1,a\n2,a\n5,a\n", r"has 1: 'a' \(3\)"),
        ("a,b,c\n" + "".join(f"{i % 2},{i // 5},{i / 3}\n" for i in range(9)), "could be a, b"),
        ("x;y\n1,234;a\n5,678;b\n900;a\n", "line 2, column 'x': '1,234' could be 1234 or 1.234"),
        ("x;y\n1.234;a\n5.678;b\n900;a\n", "'1.234' could be 1.234 or 1234"),
        ("x\ty\n1.234\ta\n5.678\tb\n900\ta\n", "'1.234' could be 1.234 or 1234"),
        (CLEAN.replace("3,4500,Köln,no", "Second batch"), "line 4 has 1 cell instead of 4"),
        (f"{HEADER}\na,b,Köln,no\n{BODY}", "line 2, column 'size': 'a'"),
        ("", "empty"),
        (HEADER, "no data"),
        (b"PK\3\4\0\0", "workbook"),
        (",".join("a" * 5001), "5,001 columns is past the limit"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_errors_name_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        load(content)


def test_options_settle_what_is_ambiguous():
    text = "x;y\n1,234;a\n5,678;b\n900;a\n"
    assert load(text, decimal=",").parts["train"].values.ravel().tolist() == [1.234, 5.678, 900]
    assert load(text, decimal=".").parts["train"].values.ravel().tolist() == [1234, 5678, 900]
    assert names(load("7,3,0\n1,5,0\n4,2,1\n9,9,1\n", header=True, label=3)) == ["7", "3"]
    russian = CLEAN.replace("Köln", "Тула").encode("cp1251")
    assert "Тула" in load(russian, encoding="cp1251").features[2].levels


@pytest.mark.parametrize("gap", ["?", "n/a", "#DIV/0!", "", "NaN", "-"])
def test_a_gap_among_numbers_gets_the_median(gap):
    data = load(CLEAN.replace("4.75", gap))
    assert data.parts["train"].values[:, 0].tolist() == [1.5, 2.25, 3, 3, 5.5, 6]
    assert "size: 1 missing value filled with 3, the median in training." in data.notes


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
    assert (data.ignored["n"], data.ignored["same"]) == ("row numbers", "constant")
    assert all(any(name in note for note in data.notes) for name in data.ignored)
    assert names(load(columns(**table), features="salary,1")) == ["n", "salary"]
    assert names(load(columns(**table), ignore=["STAMP"])) == ["salary", "class"]


@given(st.integers(2, 200), st.integers(2, 200), st.floats(0.01, 0.95), st.integers(0, 99))
def test_the_split_is_stratified_with_each_class_on_both_sides(zeros, ones, fraction, seed):
    y = np.repeat([0, 1], [zeros, ones])
    parts = prepare(np.arange(len(y))[:, None] / 3, y, test_fraction=fraction, seed=seed).parts
    assert sorted([*parts["train"].places, *parts["test"].places]) == list(range(len(y)))
    assert set(parts["train"].y) == set(parts["test"].y) == {0, 1}
    assert np.abs(np.bincount(parts["test"].y) - fraction * np.bincount(y)).max() <= 1


def test_nothing_is_learned_from_the_test_rows():
    frame = pd.DataFrame({"x": np.arange(40) / 3, "c": ["a", "b"] * 20, "y": [0, 0, 1, 1] * 10})
    before = prepare(frame)
    frame.loc[before.parts["test"].places, ["x", "c"]] = [1e6 + 0.5, "z"]
    assert prepare(frame).features == before.features


@given(st.integers(-(10**12), 10**12))
def test_grouped_numbers_read_back(cents):
    english = f"{cents / 100:,.2f}"
    assert cells.quantity(english, ".") == (cents / 100, "")
    assert cells.quantity(english.translate(str.maketrans(",.", ".,")), ",") == (cents / 100, "")


@given(st.text('01.,;\t\n "-ax#', max_size=60))
def test_any_text_gives_a_table_or_a_clear_error(text):
    try:
        assert len(load(text).parts["train"].y) >= 2
    except InputError as error:
        assert "t.csv" in str(error)
