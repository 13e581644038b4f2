"""Files as people save them give the values of the clean file, or an error that names the cause."""

import gzip
import io
import re
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xlwt
from helpers import RNG, load, names, prepare, write
from hypothesis import given, settings
from hypothesis import strategies as st

from bc_lab import InputError, read_table
from bc_lab.model.csv_text import csv_cell
from bc_lab.read import cells, delimited, numbers, table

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
    "descriptions": f"{HEADER}\nHow large is it?,How heavy is it?,Where is it?,Is it good?\n{BODY}",
    "qualtrics": f"{HEADER}\nSize?,Weight?,Town?,Good?\n".replace("?", " of the pot?")
    + ",".join(f'"{{""ImportId"":""QID{i}""}}"' for i in range(4))
    + f"\n{BODY}",
    "single quotes": re.sub(r"[^,\n]+", r"'\g<0>'", CLEAN),
    "padded footer": CLEAN + ",,,\nSource: our lab,,,\n",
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


@pytest.mark.parametrize("piece", [1, 50, delimited.PIECE])
@pytest.mark.parametrize("form", SAME)
def test_each_form_reads_as_the_clean_file_in_pieces_of_any_size(form, piece, monkeypatch):
    monkeypatch.setattr(delimited, "PIECE", piece)
    data = load(SAME[form])
    assert names(data) == ["size", "weight", "town"]
    assert data.features[2].levels == ["Köln", "New York"]
    assert data.parts["train"].values.tolist() == VALUES
    assert data.parts["train"].y.tolist() == [1, 0, 0, 1, 1, 0]


@pytest.mark.parametrize("text", [BODY, "Trial 7\n" + BODY, GERMAN.split("\n", 1)[1]])
def test_without_a_header_no_row_is_lost(text):
    data = load(text)
    assert (data.label.name, data.parts["train"].values.tolist()) == ("column_4", VALUES)


@pytest.mark.parametrize("header", ["0,1,2", "0,1,label", "2019,2020,ok", "0h,6h,pass", "a,b,1"])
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
        (b"PK\3\4\0\0", "cannot be unpacked"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "cannot be read as a workbook"),
        (b"$FL2@(#) IBM SPSS", "cannot be read as SPSS"),
        (b"RDX3", "an R data file.*Save the table as CSV"),
        ("% pots\n\n@relation pots\n@attribute a real\n@data\n1,2\n", "an ARFF file.*as CSV"),
        (bytes(range(128)) * 9, "binary file"),
        ("p,y\n21 mW,0\n19 MW,1\n27 mW,0\n", "'19 MW' is not a number in mW"),
        (CLEAN + '7,1,Köln,"no', "line 8: a quote"),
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


@given(st.integers(-(10**12), 10**12))
def test_grouped_numbers_read_back(cents):
    english = f"{cents / 100:,.2f}"
    assert cells.quantity(english).value(".") == cents / 100
    assert cells.quantity(english.translate(str.maketrans(",.", ".,"))).value(",") == cents / 100


@given(st.text('01.,;\t\n "-ax#', max_size=60))
def test_any_text_gives_a_table_or_a_clear_error(text):
    try:
        assert len(load(text).parts["train"].y) >= 2
    except InputError as error:
        assert "t.csv" in str(error)


def test_descriptions_above_words_are_skipped():
    body = "Agree,Daily,Yes\nNeutral,Weekly,No\nAgree,Weekly,No\n" * 5
    data = load("Q1,Q2,Q3\nThe bus is on time,How often do you ride?,Would you renew?\n" + body)
    assert (names(data), len(data.parts["train"].y)) == (["Q1", "Q2"], 15)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf_8", "utf-32", "mac_roman", "cp850"])
def test_any_codec_that_python_knows(encoding):
    content = CLEAN.encode("utf-8-sig" if "8" in encoding[:5] and "utf" in encoding else encoding)
    assert load(content, encoding=encoding).parts["train"].values.tolist() == VALUES
    with pytest.raises(InputError, match="no text encoding"):
        load(content, encoding="rot13")


def test_an_encoding_that_shows_only_after_a_megabyte():
    text = "town,ok\n" + "Bonn,yes\nKiel,no\n" * 70_000 + "Köln,no\n"
    assert "Köln" in load(text.encode("cp1252")).features[0].levels


def test_a_very_long_cell_and_a_very_small_number():
    tiny = "0.00000000000000000012345"
    data = load(CLEAN.replace("1.5", tiny).replace("Köln", "K" * 200_000, 1))
    assert data.parts["train"].values[0, 0] == 1.2345e-19
    assert max(map(len, data.features[2].levels)) == 200_000


def test_quoted_thousands_points_beside_decimal_commas():
    text = 'visits,mass,y\n"1.200","1,5",0\n900,"4,8",1\n"4.500","3,8",1\n'
    assert load(text).parts["train"].values[:, 0].tolist() == [1200, 900, 4500]


def test_another_column_does_not_change_a_number():
    text = 'ratio,items,y\n7.500,"1,5",0\n3.071,"4,8",1\n8.346,"3,8",1\n'
    assert load(text).parts["train"].values.tolist() == [[7.5, 1.5], [3.071, 4.8], [8.346, 3.8]]


@given(st.lists(st.text("0123456789.,e-+ xn", max_size=6), min_size=1, max_size=4))
@settings(max_examples=300)
def test_the_quick_way_to_numbers_agrees_with_the_careful_one(typed):
    column = table.Table(pd.DataFrame({"x": typed}))
    quick, careful = numbers.read_numbers(column, "x"), numbers.read_cell_by_cell(column, "x", None)
    assert (quick.stray == careful.stray).all() and bool(quick.doubt) == bool(careful.doubt)
    np.testing.assert_array_equal(quick.values[~quick.stray], careful.values[~careful.stray])


def save_xls(frame, name):
    sheet = (book := xlwt.Workbook()).add_sheet("data")
    for i, row in enumerate([frame.columns, *frame.astype(object).values]):
        for j, cell in enumerate(row):
            sheet.write(i, j, None if pd.isna(cell) else cell)
    book.save(name)


def save_text(frame, name, rng):
    separator = rng.choice(list(",;\t|"))
    decimal = "," if separator in ";\t" and rng.random() < 0.5 else "."
    text = frame.to_csv(
        index=False,
        sep=separator,
        decimal=decimal,
        na_rep=rng.choice(["", "NA", "?"]),
        quoting=int(rng.choice([0, 1] if decimal == "." else [0])),
        lineterminator=rng.choice(["\n", "\r\n", "\r"]),
    )
    text = rng.choice(["", "A title\n\n"]) + text + rng.choice(["", "\nSource: us\n"])
    content = text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    if name.endswith(".zip"):
        with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("t.csv", content)
            archive.writestr("__MACOSX/._t.csv", "")
    else:
        write(gzip.compress(content) if name.endswith(".gz") else content, name)


WRITERS = {
    **dict.fromkeys(["t.csv", "t.csv.gz", "t.zip"], save_text),
    **dict.fromkeys(
        ["t.xlsx", "t.ods"], lambda f, name, _: f.to_excel(name, index=False, startrow=2)
    ),
    "t.xls": lambda frame, name, _: save_xls(frame, name),
    "t.parquet": lambda frame, name, _: frame.to_parquet(name),
    "t.dta": lambda frame, name, _: frame.to_stata(name, write_index=False, version=118),
}


@pytest.mark.parametrize("name", WRITERS)
@given(seed=st.integers(0, 10**6))
def test_random_tables_in_random_layouts_read_back(name, seed):
    rng = RNG(seed)
    rows = int(rng.integers(12, 40))
    words = ["Köln", "New York", "a, b", 'say "hi"', "x;y"]
    frame = pd.DataFrame(
        {
            "mass": rng.normal(0, 10.0 ** rng.integers(0, 5), rows).round(2),
            "town": np.resize(rng.permutation(words)[:3], rows),
            "count": np.where(rng.random(rows) < 0.2, np.nan, rng.integers(-9, 9, rows)),
        }
    ).iloc[:, rng.permutation(3)]
    frame["ok"] = np.resize(["yes", "no"], rows)
    WRITERS[name](frame, name, rng)
    data = prepare(name, test_fraction=0)
    assert names(data) == list(frame.columns[:3])
    assert data.parts["train"].y.tolist() == (frame.ok == "yes").tolist()
    for feature, values in zip(data.features, data.parts["train"].values.T, strict=True):
        found = list(map(feature.show, values)) if feature.name == "town" else values
        np.testing.assert_array_equal(found, frame[feature.name])


def test_sheets():
    frame = pd.read_csv(io.StringIO(CLEAN))
    with pd.ExcelWriter("t.xlsx") as book:
        pd.DataFrame({"About": ["Our trial"]}).to_excel(book, sheet_name="Notes", index=False)
        frame.to_excel(book, sheet_name="Spring", index=False, startrow=3, startcol=1)
    data = prepare("t.xlsx", test_fraction=0)
    assert data.parts["train"].values.tolist() == VALUES
    assert list(data.parts["train"].places) == list(range(5, 11))  # the sheet's own rows
    with pd.ExcelWriter("t.xlsx", mode="a") as book:
        frame[:4].to_excel(book, sheet_name="Autumn", index=False)
    with pytest.raises(InputError, match=r"Spring, Autumn each hold a table.*--sheet"):
        read_table("t.xlsx")
    assert len(read_table("t.xlsx", sheet="autumn").frame) == 4
    with pytest.raises(InputError, match=r"no sheet 'Winter'. It has Notes, Spring, Autumn"):
        read_table("t.xlsx", sheet="Winter")


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CLEAN.encode()))))
    assert prepare("-", test_fraction=0).parts["train"].values.tolist() == VALUES


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.zip", "t.xlsx", "t.parquet"])
@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_ROWS"])
def test_limits_hold_for_what_is_unpacked(name, limit, monkeypatch):
    WRITERS[name](pd.DataFrame({"x": [1.5] * 3000, "y": ["a"] * 3000}), name, RNG(0))
    monkeypatch.setattr(table, limit, 10_000 if limit == "MOST_BYTES" else 2999)
    with pytest.raises(InputError, match="past the limit"):
        read_table(name)


@pytest.mark.skipif(not Path("/dev/zero").exists(), reason="needs /dev/zero")
def test_an_endless_file_is_refused():
    with pytest.raises(InputError, match="binary file"):
        read_table("/dev/zero")


@pytest.mark.parametrize(
    "text",
    [
        "\n" * 5000 + CLEAN,
        " \n%\n" * 50 + CLEAN,
        CLEAN.replace("Köln", " 'a" * 100_000, 1),
        CLEAN.replace("4.75", "A" * 500_000 + "a"),
        CLEAN.replace("1.5", '"1.' + " " * 500_000 + '\n\nx"'),
    ],
    ids=range(5),
)
def test_no_pattern_backtracks(text):
    """Each would take minutes or more."""
    with suppress(InputError):
        assert load(text).label.name == "ok"
    assert csv_cell("\t" * 500_000 + "x").count("'") == 0
