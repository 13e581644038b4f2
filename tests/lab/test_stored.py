"""What a file stores keeps its meaning, and each guess about a column can be overridden."""

import datetime
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pyreadstat
import pytest
from helpers import RNG, columns, given_model, load, names, prepare, write
from hypothesis import given, settings
from hypothesis import strategies as st

import bc_lab
from bc_lab import InputError, read_table
from bc_lab.evaluate.columns import columns_read
from bc_lab.evaluate.odds import odds_ratios
from bc_lab.model.features import read_values
from bc_lab.model.storage import json_bytes


def sheet(rows, merged=(), name="t.xlsx"):
    page = (book := openpyxl.Workbook()).active
    for row in rows:
        page.append(list(row))
    for cells in merged:
        page.merge_cells(cells)
    book.save(name)
    return name


def read(name, **options):
    return prepare(name, test_fraction=0, **options)


def test_a_stored_number_is_never_parsed():
    rows = [[1.125, "2,3", 0], ["NA", "4,5", 1], [2, "1,5", 0], [3.375, "7,1", 1]]
    values = read(sheet([["dose", "codes", "y"], *rows])).train.values
    np.testing.assert_array_equal(values[:, 0], [1.125, np.nan, 2, 3.375])


def test_durations_are_seconds_however_they_are_stored():
    seconds, y = [5400, 59, 93_600, 7322], [0, 1, 0, 1]
    waits = [datetime.time(1, 30), *(datetime.timedelta(seconds=s) for s in seconds[1:])]
    tables = [
        sheet([["wait", "y"], *zip(waits, y, strict=True)]),
        write(columns(wait=["1:30", "0:00:59", "26:00:00", "2:02:02"], y=y)),
        pd.DataFrame({"wait": pd.to_timedelta(seconds, "s"), "y": y}),
    ]
    assert [read(table).train.values.ravel().tolist() for table in tables] == [seconds] * 3


BODY = [[120 + i, 60.5 + i % 7, 130 - i, 70.5 + i % 5, ["no", "yes"][i % 2]] for i in range(12)]
TWO_ROWS = [["Before", None, "After", None, "ill"], ["bp", "pulse", "bp", "pulse", None], *BODY]


def test_a_header_of_two_rows_is_joined():
    text = "".join(",".join(str(cell or "") for cell in row) + "\n" for row in TWO_ROWS)
    for name in (sheet(TWO_ROWS, ["A1:B1", "C1:D1", "E1:E2"]), write(text)):
        assert read_table(name).names == [
            "Before bp",
            "Before pulse",
            "After bp",
            "After pulse",
            "ill",
        ]


def test_a_merged_title_is_no_header_and_a_note_beside_the_table_is_mentioned():
    rows = [["Trial 7"], [*"abcde", None, "Notes"], [*BODY[0], None, "in kg"], *BODY[1:]]
    table = read_table(sheet(rows, ["A1:E1"]))
    assert (table.names, len(table.frame)) == (list("abcde"), 12)
    assert "right of the table on line 3" in table.notes[1]


def test_a_stray_cell_far_down_a_text_file():
    table = read_table(write("x,y,\n" + "1.5,a,\n2.5,b,\n" * 200 + "3,a,recheck\n"))
    assert table.names == ["x", "y"] and "line 402" in table.notes[0]


def test_a_hidden_sheet_is_no_candidate():
    book = openpyxl.load_workbook(sheet([list("abcde"), *BODY]))
    book.copy_worksheet(book.active).sheet_state = "hidden"
    book.save("t.xlsx")
    assert len(read_table("t.xlsx").frame) == 12


def test_an_error_in_a_ticked_label_is_no_blank():
    rows = [[i / 3, ["x", None, "#N/A", "x"][i % 4]] for i in range(20)]
    for name in (
        sheet([["a", "ill"], *rows]),
        write(pd.DataFrame(rows, columns=["a", "ill"]).to_csv(index=False)),
    ):
        data = read(name)
        assert (data.label.classes, data.dropped, data.train.y.sum()) == (("(blank)", "x"), 5, 10)


def test_what_would_unpack_past_a_limit_is_refused_first():
    with (
        zipfile.ZipFile(sheet([list("abcde"), *BODY])) as old,
        zipfile.ZipFile("far.xlsx", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"A1:E13", b"A1:ZZ1000000"))
    cells = pa.DictionaryArray.from_arrays(np.zeros(10_000, np.int32), ["x" * 10**6])
    pyarrow.parquet.write_table(pa.table({"a": cells}), "t.parquet", store_schema=False)
    for name in ("far.xlsx", "t.parquet"):
        with pytest.raises(InputError, match="past the limit"):
            read_table(name)


@pytest.mark.parametrize("save", [pyreadstat.write_dta, pyreadstat.write_sav])
def test_value_labels(save):
    frame = pd.DataFrame(
        {
            "edu": [3, 1, 2, 4] * 10,
            "age": [20, 35, 89, 61, 74, 47, -1, 52] * 5,
            "died": [0, 1, 1, 1] * 10,
        }
    )
    labels = {
        "edu": {1: "none", 2: "school", 3: "Other", 4: "Other"},
        "died": {0: "Survived", 1: "Died"},
    }
    save(frame, "t.bin", variable_value_labels=labels | {"age": {89: "89 or more", -1: "Refused"}})
    edu, age = (data := read("t.bin")).features
    assert (edu.levels, age.limits, age.missing) == (["none", "school", "Other"], (20, 89), ["-1"])
    assert data.label.classes == ("Survived", "Died")
    model = given_model(data, [1, 2, 0.1, 3]).classifier
    by_codes = given_model(
        read(frame, categorical="edu", missing="age=-1"), [1, 2, 2, 0.1, 3]
    ).classifier
    for each in (model, by_codes):
        each.save("m.json")
        with pytest.warns(UserWarning, match="missing value"):
            found = [bc_lab.load("m.json").predict_proba(rows) for rows in ("t.bin", frame)]
        np.testing.assert_allclose(found, [model.predict_proba(frame)] * 2, atol=1e-5)
    assert (
        model.label.labelled_rows(read_table(write(frame.to_csv())))[1].tolist()
        == frame.died.tolist()
    )


def test_declared_gaps():
    frame = pd.DataFrame({"x": [1.5, 8, 2.5, 3] * 5, "y": [0, 1] * 10})
    pyreadstat.write_sav(frame, "t.sav", missing_ranges={"x": [8]})
    pyreadstat.write_dta(frame.replace({"x": {8: "a"}}), "t.dta", missing_user_values={"x": ["a"]})
    assert [np.isnan(read(name).train.values).sum() for name in ("t.sav", "t.dta")] == [5, 5]


@given(st.integers(0, 10**6))
@settings(max_examples=6)
def test_one_table_gives_one_model_in_every_format(seed):
    rng, towns = RNG(seed), {1: "Ely", 2: "Hull", 3: "Rye"}
    coded = pd.DataFrame(
        {
            "town": np.repeat([1, 2, 3], 10),
            "dose": rng.integers(9, 9000, 30) / rng.choice([8, 1000]),
            "age": np.where(rng.random(30) < 0.2, np.nan, rng.integers(20, 80, 30)),
            "ill": rng.permutation(30) % 2,
        }
    )
    labels = {"town": towns, "ill": {0: "no", 1: "yes"}}
    frame = coded.assign(town=coded.town.map(towns), ill=coded.ill.map(labels["ill"]))
    (
        frame.to_csv("t.csv", index=False),
        frame.to_parquet("t.parquet"),
        frame.to_excel("t.ods", index=False),
    )
    sheet(
        [frame.columns, *frame.astype(object).where(frame.notna(), None).values],
        ["A2:A11", "A12:A21", "A22:A31"],
    )
    pyreadstat.write_dta(coded, "t.dta", variable_value_labels=labels)
    pyreadstat.write_sav(coded, "t.sav", variable_value_labels=labels)
    pyreadstat.write_xport(frame, "t.xpt")
    files = [f"t.{ending}" for ending in ("csv", "parquet", "ods", "xlsx", "dta", "sav", "xpt")]
    models = [given_model(read(name), [1, -1, 0.01, 0.02, 1]) for name in files]
    for trained in models:  # training sees only these
        model, first = trained.classifier, models[0]
        np.testing.assert_array_equal(
            model.encoder.matrix(trained.data.train.values),
            first.classifier.encoder.matrix(first.data.train.values),
        )
        assert trained.data.train.y.tolist() == coded.ill.tolist()
        for name in files:
            p = model.logits(read_values(model.encoder.features, read_table(name))[0])
            np.testing.assert_allclose(p, first.logits["train"], atol=1e-9)


AGES = 18 + np.arange(60)


@pytest.mark.parametrize(
    ("others", "code", "is_gap"),
    [
        (AGES, 999, True), (AGES, -9, True), (AGES, 99, True), (AGES % 5, 99, True),
        (AGES - 40, -999, True), (AGES + 20, 99, False), (AGES - 30, -9, False),
        (AGES % 5, 9, False), (AGES, 500, False), (np.resize([9, 19, 29, 49], 60), 99, False),
    ],
)  # fmt: skip
def test_codes_for_gaps(others, code, is_gap):
    frame = pd.DataFrame({"x": [*others, *[code] * 6], "y": np.arange(66) % 2})
    assert np.isnan(read(frame).train.values).sum() == 6 * is_gap
    assert not np.isnan(read(frame, missing="x=none").train.values).any()
    assert not np.isnan(read(frame, missing="none").train.values).any()
    assert np.isnan(read(frame, missing={"x": code}).train.values).sum() >= 6


def test_a_model_keeps_its_gaps():
    text = columns(
        x=[*AGES, *[999] * 6],
        c=["a", "b", "unk"] * 22,
        w=[1.5, 2, "DK", "REF", 7, "NR", *AGES],
        y=[0, 1] * 33,
    )
    with pytest.raises(InputError, match='give --missing "w=DK,REF,NR"'):
        load(text)
    data = load(text, missing=["w=DK,REF,NR", "c=unk"])
    given_model(data, [0.1, 1, 2, 3, 0.1, 4]).classifier.save("m.json")
    with pytest.warns(UserWarning, match="missing value"):
        coded, blank = bc_lab.predict(
            "m.json", write("x,c,w\n999.0,unk,dk\n1,b,\n?,,?\n")
        ).probability.iloc[::2]
    assert coded == blank


COUNTS = pd.DataFrame({"drug": ["a", "a", "b", "b"], "k": [90, 10, 70, 30], "y": [0, 1, 0, 1]})


def test_a_column_of_counts_repeats_its_rows():
    data = prepare(COUNTS)
    assert (names(data), len(set(data.sample.dependence.groups))) == (["drug"], 200)
    ratio = odds_ratios(data, 1).ratios["drug=b"]
    assert ratio.estimate == pytest.approx(90 * 30 / (10 * 70), rel=1e-4)
    assert ratio.standard_error == pytest.approx(np.sqrt((1 / COUNTS.k).sum()), rel=1e-4)
    assert len(prepare(COUNTS, test=COUNTS).parts["test"].y) == 200
    assert names(read(COUNTS, count="none")) == ["drug", "k"]
    assert len(read(pd.concat([COUNTS] * 2), count="k").train.y) == 400


def test_matched_pairs_are_no_counts_and_counts_have_limits():
    pairs = pd.DataFrame(
        {"pair": np.arange(60) // 2, "age": RNG(0).integers(20, 80, 60), "y": [0, 1] * 30}
    )
    assert read(pairs).sample.count is None
    with pytest.raises(InputError, match="past the limit"):
        read(COUNTS.assign(k=COUNTS.k * 10**6))
    with pytest.raises(InputError, match=r"'22\.5' is no count"):
        read(COUNTS.assign(k=COUNTS.k / 4), count="k")


@pytest.mark.parametrize(("bad", "first"), [(30, "bad"), (45, "good"), (70, "good")])
def test_class_1_is_the_clearly_rarer_one(bad, first):
    frame = pd.DataFrame(
        {"x": RNG(0).random(100), "y": np.where(np.arange(100) < bad, "bad", "good")}
    )
    assert read(frame).label.classes[1] == first
    assert read(frame.replace({"bad": "no", "good": "yes"})).label.classes[1] == "yes"


@pytest.mark.parametrize("cells", [["yes", "no", "unknown"], [""], ["no"]])
def test_a_last_column_that_may_be_the_label_is_not_passed_over(cells):
    text = columns(sex=["f", "m"] * 15, x=np.arange(30) / 7, ill=np.resize(cells, 30))
    with pytest.raises(InputError, match=r"'ill'.*such as sex"):
        load(text)
    assert load(text, ignore="ill").label.name == "sex"
    if cells[1:]:
        assert load(text, missing="ill=unknown").dropped == 10


@pytest.mark.parametrize(
    ("cells", "positive", "ones"),
    [
        (["A", "B", "C", "NA"], "a", [1, 0, 0]),
        (["A", "B", "C", ""], "A,C", [1, 0, 1]),
        (["A", "B", "C", ""], ["B", "C"], [0, 1, 1]),
        ([139, 140, 141, "?"], ">=140", [0, 1, 1]),
        ([139, 140, 141, 999], ">140", [0, 0, 1]),
        ([139, 140, 141, ""], "<140", [1, 0, 0]),
        ([139, 140, 141, ""], "<= 140", [1, 1, 0]),
    ],
)
def test_a_label_with_more_values(cells, positive, ones):
    name = write(columns(sex=["f", "m"] * 10, x=np.arange(20) / 7, y=cells * 5))
    with pytest.raises(InputError, match='--positive A,B or --positive ">=140"'):
        read(name)
    data = prepare(name, positive=positive, test=name)
    given_model(data, [1, 1]).classifier.save("m.json")
    saved = bc_lab.load("m.json").label.labelled_rows(read_table(name))[1]
    assert data.train.y.tolist() == data.parts["test"].y.tolist() == saved.tolist() == ones * 5


def test_a_test_table_without_a_label_points_to_predict():
    with pytest.raises(InputError, match="bc-lab predict"):
        prepare(COUNTS, test=COUNTS[["drug"]])


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        (
            "school",
            ["12years", "<9years", "9-11years", "16years", "12years", ">16years"],
            "categories",
        ),
        ("titre", ["1:16", "1:32", "1:64"], "categories"),
        ("area", RNG(0).integers(10_000, 99_999, 12), "categories"),
        ("salary", np.arange(12) * 5000 + 20_000, "numbers"),
        ("ZipCode", [94_301, 94_305, 94_720], "categories"),
        ("contact", RNG(0).integers(2 * 10**9, 9 * 10**9, 600), "identifier"),
        ("orderid", RNG(0).integers(1, 30, 600).cumsum() + 5000, "identifier"),
        ("surname", [f"Name{k}" for k in range(280)], "text"),
    ],
)
def test_a_columns_kind(name, values, kind):
    frame = pd.DataFrame(
        {name: np.resize(values, 600), "x": RNG(1).random(600), "y": RNG(2).integers(2, size=600)}
    )
    found = columns_read(read(write(frame.to_csv(index=False))))[0]
    assert found.kind == kind
    if kind in ("identifier", "text"):
        assert str(values[0]) not in json.dumps(json.loads(json_bytes(found)))


def test_leading_zeros_keep_codes_apart():
    assert load(columns(c=["1", "01", "001"] * 4, y=[0, 1] * 6), categorical="c").features[
        0
    ].levels == ["001", "01", "1"]


def test_a_survey_export_is_named_by_its_first_row():
    head = "StartDate,Progress,Finished,Q1,Q2\nStart Date,Progress,Finished,Hours slept?,Again?\n"
    ids = ",".join(f'"{{""ImportId"":""QID{i}""}}"' for i in range(5))
    body = "".join(
        f"2024-03-{i + 1:02},100,True,{i / 4},{['No', 'Yes'][i % 2]}\n" for i in range(20)
    )
    for text in (f"{head}{ids}\n{body}", head + body):
        table = read_table(write(text))
        assert (table.names[3:], len(table.frame)) == (["Q1", "Q2"], 20)


@pytest.mark.parametrize(
    ("text", "codec"),
    [("возраст;город\n32;север\n41;юг\n", "cp1251"), ("年齢,メール\n32,あり\n41,なし\n", "cp932")],
)
def test_another_script_is_offered_and_not_guessed(text, codec):
    with pytest.raises(InputError, match=f"--encoding {codec}"):
        read_table(write(text.encode(codec)))
    assert read_table("t.csv", encoding=codec).names[0] == text[:7].split(",")[0]


def test_nameless_labels_take_no_feature_with_them():
    X, y = RNG(0).normal(size=(40, 2)), np.arange(40) % 2
    assert len(prepare(pd.DataFrame(X), pd.DataFrame(y)).features) == 2
    assert len(prepare(pd.DataFrame(X), pd.DataFrame(X)[0] > 0).features) == 1


def test_one_more_column_is_not_taken_for_the_label():
    X, y = RNG(0).normal(size=(40, 2)), np.arange(40) % 2
    for data in (prepare(X, y), prepare(np.c_[X, y])):
        with pytest.raises(InputError, match="needs the 3 columns"):
            given_model(data, [1, 1]).classifier.predict(np.c_[y, X])


def test_rows_merged_in_an_ods_file_are_refused():
    pd.DataFrame({"site": [1, 1], "k": [1, 2], "y": [0, 1]}).set_index(["site", "k"]).to_excel(
        "t.ods"
    )
    with pytest.raises(InputError, match="merged over several rows"):
        read_table("t.ods")


def test_a_constant_remark_is_passed_over():
    assert load(columns(x=np.arange(30) / 7, ill=[0, 1] * 15, remark="checked")).label.name == "ill"
