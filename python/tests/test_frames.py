"""A data frame's index and types, in its takes and in its noisy copy."""

import json

import datasets
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

import mishear

SAID = ["一家書店", "兩家花店", "三家麵店", "四家鞋店"]
HEARD = ["一家書電", "兩家花電", None, "四家鞋電"]
RANKS = ["low", "unused", "middle", "high"]


def pairs(**columns):
    return pd.DataFrame({"text": SAID, "asr_text": HEARD, **columns})


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(4),
        pd.Index([7, 0, 3, 1]),
        pd.RangeIndex(8, 0, -2),
        pd.Index(list("dcba"), name="id"),
        pd.Index([" d", "c", "b", "a"], name="id"),
        pd.Index([4, 3, 2, 1], name="ID"),
        pd.Index([4, 3, 2, 1], name="id"),
        pd.Index(list("dcba"), name="voice"),
        pd.date_range("2024-01-01", periods=4),
        pd.Index([1, "1", 2.5, "a"]),
        pd.Index([1, "1", 2.5, "a"], name="key"),
        pd.Index([(1, 2), (3, 4), (5, 6), (7, 8)], tupleize_cols=False),
        pd.CategoricalIndex(pd.cut([1, 3, 5, 7], 4)),
        pd.MultiIndex.from_product([["x", "y"], [2, 1]], names=["group", None]),
    ],
)
def test_each_take_has_its_rows_index(index):
    frame = pairs().set_axis(index).iloc[[3, 0, 2]]
    mishear.score(frame)
    takes = mishear.open().to_pandas()
    frame["noisy"] = takes.asr_text
    assert list(frame.noisy.fillna("")) == [HEARD[3], HEARD[0], ""]
    assert list(mishear.open().to_pandas(errors=True).index) == list(frame.index[:2])
    assert not any(name.startswith("__") for name in takes.columns)


def test_a_series_keeps_its_index_and_a_list_counts_from_zero():
    said = pd.Series(SAID, index=[9, 8, 7, 6])
    assert list(mishear.score(said, HEARD).to_pandas().index) == [9, 8, 7, 6]
    assert list(mishear.score(SAID[::-1], HEARD[::-1]).to_pandas(max_cer=1).index) == [0, 2, 3]


@pytest.mark.parametrize("options", [{}, {"where": "rank!=middle"}])
def test_categories_keep_their_order_and_whole_numbers_their_digits(options):
    rank = pd.Categorical(["high", None, "low", "middle"], RANKS, ordered=True)
    frame = pairs(rank=rank, count=pd.array([2**53 + 1, None, 3, 4], "Int64")).set_axis([5, 6, 7, 8])
    run = mishear.score(frame)
    run.export("noisy.parquet", replace=True, allow_partial=True, **options)
    run.export("takes.parquet", allow_partial=True, **options)
    for back in (run.to_pandas(**options), pd.read_parquet("noisy.parquet"), pd.read_parquet("takes.parquet")):
        assert list(back["rank"].cat.categories) == RANKS
        pd.testing.assert_frame_equal(back[["rank", "count"]], frame.loc[back.index, ["rank", "count"]])
        assert list(back.index[:2]) == [5, 6]


def test_the_same_rows_in_another_order_of_categories_come_back_in_that_order():
    for ranks in (RANKS, RANKS[::-1]):
        run = mishear.score(pairs(rank=pd.Categorical(["low"] * 4, ranks, ordered=True)))
        assert list(run.to_pandas()["rank"].cat.categories) == ranks


@pytest.mark.parametrize("ranks", [[3, 9, 1], [0.5, 0.1, 2.0], pd.to_datetime(["2024", "2020", "2022"], utc=True)])
def test_categories_that_are_not_strings_keep_their_order(ranks):
    frame = pairs(rank=pd.Categorical.from_codes([2, -1, 0, 2], ranks, ordered=True))
    pd.testing.assert_series_equal(mishear.score(frame).to_pandas()["rank"], frame["rank"])


@pytest.mark.parametrize("shape", ["rows", "columns", "pairs"])
def test_nan_in_a_list_of_transcripts_fails_only_its_row(shape):
    heard = [HEARD[0], float("nan")]
    rows = [{"text": text, "asr_text": asr} for text, asr in zip(SAID, heard, strict=False)]
    data = {"rows": rows, "columns": {"text": SAID[:2], "asr_text": heard}, "pairs": [tuple(r.values()) for r in rows]}
    assert mishear.score(data[shape]).to_arrow()["asr_text"].to_pylist() == [HEARD[0], None]


def test_an_array_that_is_kept_as_text_is_kept_whole():
    takes = mishear.score(pairs(frames=[np.arange(2000).reshape(2, -1)] * 4)).to_pandas()
    assert json.loads(takes.frames[0]) == [list(range(1000)), list(range(1000, 2000))]


def test_texts_that_are_categories_are_not_left_in_the_noisy_copy():
    frame = pairs().astype({"text": "category"})
    mishear.score(frame).export("noisy.parquet", replace=True, allow_partial=True)
    assert set(pd.read_parquet("noisy.parquet").text.cat.categories) == set(filter(None, HEARD))


def test_a_column_that_parquet_cannot_hold_is_kept_as_text_and_named(caplog):
    own = {"bin": pd.cut([1, 15, 3, 99], [0, 2, 10, 20]), "mixed": [1, "a", None, 2.5], "empty": [{}] * 4}
    takes = mishear.score(pairs(**own)).to_pandas()
    assert list(takes.bin.cat.categories) == ["(0, 2]", "(2, 10]", "(10, 20]"]
    assert takes[list(own)].astype(object).fillna("-").values.tolist()[1:3] == [
        ["(10, 20]", "a", "{}"],
        ["(2, 10]", "-", "{}"],
    ]
    assert all(f"the column {name!r}" in caplog.text for name in own)
    rows = [{"text": "書店", "asr_text": "書電", "mixed": cell, "empty": {}} for cell in (1, "a")]
    assert mishear.score(rows).to_arrow()["mixed"].to_pylist() == ["1", "a"]


def test_a_parquet_export_keeps_the_hubs_features():
    label = datasets.ClassLabel(names=["no", "yes"])
    rows = datasets.Dataset.from_pandas(pairs(label=[0, 1, 1, 0], cer=[1] * 4))
    mishear.score(rows.cast_column("label", label).cast_column("cer", label)).export("a.parquet", allow_partial=True)
    features = datasets.Features.from_arrow_schema(pq.read_schema("a.parquet"))
    assert (features["label"], features["corpus_cer"], features["cer"].dtype) == (label, label, "float64")


def test_a_run_can_be_removed_and_made_again():
    mishear.score(SAID, SAID, name="mine").remove()
    assert mishear.runs() == []
    assert mishear.score(SAID[:1], HEARD[:1], name="mine").cer == 0.25


def test_a_simulated_run_is_exported_only_by_name():
    drawn = mishear.simulate(SAID, mishear.score(pairs()), save="a.model")
    with pytest.raises(mishear.InputError, match="is simulated"):
        mishear.open().to_pandas()
    assert len(mishear.open(name=drawn.name).to_pandas()) == 4
    with pytest.raises(mishear.ConflictError, match="overwrite=True"):
        mishear.simulate(SAID[:2], mishear.score(SAID[:2], HEARD[:2]), save="a.model")
