"""Tables in and out."""

import datetime
import decimal
from pathlib import Path

import datasets
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import tones

import mishear

TEXTS = tones.TEXTS[:3]
HEARD = [text.replace("店", "電") for text in TEXTS]


def in_a_file(columns):
    pd.DataFrame(columns).to_csv("rows.csv", index=False)
    return Path("rows.csv")


FORMS = {
    "list": lambda columns: columns["text"],
    "array": lambda columns: np.array(columns["text"]),
    "series": lambda columns: pd.Series(columns["text"]),
    "polars series": lambda columns: pl.Series(columns["text"]),
    "dictionary": dict,
    "rows": lambda columns: pa.table(columns).to_pylist(),
    "pandas": pd.DataFrame,
    "polars": pl.DataFrame,
    "arrow": pa.table,
    "stream": lambda columns: pa.table(columns).to_reader(1),
    "dataset": datasets.Dataset.from_dict,
    "path": in_a_file,
    "paths": lambda columns: [in_a_file(columns)],
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_table_gives_the_same_takes(form):
    frame = tones.run(FORMS[form]({"text": TEXTS, "kind": ["x", "y", "x"]})).to_pandas()
    assert (list(frame.text), list(frame.asr_text), list(frame.errors)) == (TEXTS, HEARD, [1, 1, 1])


def test_every_column_comes_back_with_its_type_and_its_values():
    moment = datetime.datetime(2024, 5, 6, 7, 8, tzinfo=datetime.timezone.utc)
    own = {
        "id": pa.array([30, 10, 20], pa.int32()),
        "small": pa.array([1, None, 3], pa.int8()),
        "large": pa.array([2**63 + 1, None, 3], pa.uint64()),
        "share": pa.array([0.1, float("inf"), None], pa.float32()),
        "price": pa.array([decimal.Decimal("1.50"), None, decimal.Decimal("2.00")]),
        "day": pa.array([moment.date()] * 3),
        "when": pa.array([moment] * 3, pa.timestamp("ms", "Asia/Taipei")),
        "wait": pa.array([1, 2, 3], pa.duration("ms")),
        "kind": pa.array(["x", "y", "x"]).dictionary_encode(),
        "code": pa.array(["007", "1e3", ""], pa.large_string()),
        "raw": pa.array([b"\xff", None, b""]),
        "tags": pa.array([["a"], [], None]),
        "point": pa.array([{"x": 1}, {"x": None}, None]),
    }
    run = tones.run(pa.table({"text": TEXTS, **own}), condition=["clean", "white:30"])
    table = run.to_arrow(condition="white:30")
    for name, column in own.items():
        assert (table[name].type, table[name].to_pylist()) == (column.type, column.to_pylist()), name
    assert run.to_arrow()["id"].to_pylist() == [30, 30, 10, 10, 20, 20]
    assert run.to_pandas()["large"].iloc[0] == 2**63 + 1


def test_rows_keep_their_own_cells_when_some_are_left_out():
    numbers = range(1000)
    frame = pd.DataFrame(
        {"text": "書店", "asr_text": ["書電" if n % 300 == 7 else "書店" for n in numbers], "n": numbers}
    )
    assert list(mishear.score(frame).to_pandas(min_cer=0.1).n) == [7, 307, 607, 907]


def test_a_data_frame_keeps_its_categories_and_a_named_index():
    kind = pd.Categorical(["low", "high", "low"], ["low", "high"], ordered=True)
    frame = pd.DataFrame({"text": TEXTS, "kind": kind, "cer": 7}, index=pd.Index(["p", "q", "r"], name="id"))
    result = tones.run(frame).to_pandas()
    assert (list(result.id), list(result.kind), list(result.corpus_cer)) == (["p", "q", "r"], list(kind), [7] * 3)
    assert result.kind.dtype == kind.dtype


def test_polars_gets_its_own_types_back():
    frame = pl.DataFrame({"text": TEXTS, "kind": pl.Series(["x", "y", "x"], dtype=pl.Categorical), "tags": [["a"]] * 3})
    assert pl.DataFrame(tones.run(frame)).select(frame.columns).equals(frame)


def test_a_dataset_is_read_in_the_order_that_it_shows():
    chosen = datasets.Dataset.from_dict({"text": TEXTS}).select([2, 0])
    assert [take.text for take in tones.run(chosen).takes()] == [TEXTS[2], TEXTS[0]]


def test_a_dataset_is_read_through_its_transform():
    shops = datasets.Dataset.from_dict({"shop": ["書店", "花店"]})
    chosen = shops.with_transform(lambda rows: {"text": ["去" + shop for shop in rows["shop"]]})
    assert [take.text for take in tones.run(chosen).takes()] == ["去書店", "去花店"]


def test_the_same_table_is_the_same_run_and_another_is_not():
    names = [tones.run(data).name for data in (TEXTS, pl.DataFrame({"text": TEXTS}), TEXTS[:2])]
    assert names[0] == names[1] != names[2]
    assert [run.name for run in mishear.runs()] == names[1:]
    assert (mishear.open().name, mishear.open("mishear.db", names[0]).scored) == (names[2], 3)


def test_a_missing_text_fails_its_row_alone(caplog):
    run = mishear.score(["書店", "銀行", None], pd.Series(["書電", None, "甲"]))
    assert (run.scored, [take.position for take in run.failures()]) == (1, [2, 3])
    frame = run.to_pandas()
    assert (list(frame.asr_text.isna()), list(frame.errors.fillna(-1))) == ([False, True, True], [1, -1, -1])
    assert len(run.to_pandas(max_cer=1)) == 1
    assert "2 failed and 0 unfinished takes, which have no transcript" in caplog.text


def test_a_key_that_only_a_later_row_has_is_kept():
    rows = [{"text": "書店", "asr_text": "書電"}, {"text": "銀行", "asr_text": "銀行", "note": "late"}]
    assert mishear.score(rows).to_arrow()["note"].to_pylist() == [None, "late"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "no rows"),
        (["書店", 5], "row 2 is 5"),
        (7, "not a int"),
        ({"text": "書店"}, "a list for each column"),
        (pd.DataFrame({"text": ["書店", {"a": 1}]}), "column 'text' must hold only texts"),
        (pd.DataFrame([["書店", "銀行"]], columns=["text", "text"]), "two columns are named 'text'"),
        (pd.DataFrame({"a": ["書店"], "b": ["銀行"]}), "`text_column=`"),
        (datasets.DatasetDict({"train": datasets.Dataset.from_dict({"text": TEXTS})}), "one split.*train"),
    ],
)
def test_a_table_that_cannot_be_used_is_refused_with_its_cause(data, message):
    with pytest.raises(mishear.InputError, match=message):
        tones.run(data)
