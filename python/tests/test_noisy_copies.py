"""Noisy copies of workbooks and Parquet files, as other libraries read them."""

import datetime
import re
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.workbook.defined_name import DefinedName

import mishear

OWN = [datetime.timedelta(hours=30), datetime.datetime(2024, 1, 2, 3, 4, 5, 678000), "2024-01-02", "007", 1.5]


def workbook(edit=lambda sheet: None):
    book = openpyxl.Workbook()
    book.active.title = "說明"
    book.active.append(["你的花店", "=1+1"])
    sheet = book.create_sheet("題目")
    sheet.append([None, "標題"])
    sheet.merge_cells("B1:D1")
    sheet.append([None, "text", "asr_text", "wait", "when", "day", "code", "n"])
    for said, heard in [("我的書店", "我的<書電>&"), ("他的麵店", None), ("你的花店", "你的_x0041_")]:
        sheet.append([None, said, heard, *OWN])
    sheet["C5"], sheet["F5"], sheet["B3"].font = "你的花電", datetime.datetime(2024, 1, 2), Font(bold=True)
    edit(sheet)
    book.save("a.xlsx")
    mishear.score("a.xlsx").export("b.xlsx", replace=True, allow_partial=True)
    return openpyxl.load_workbook("a.xlsx"), openpyxl.load_workbook("b.xlsx")


def test_a_workbook_changes_only_in_its_texts():
    before, after = workbook()
    assert after.sheetnames == before.sheetnames
    assert list(after["說明"].values) == [("你的花店", "=1+1")]
    title, header, first, _, last = map(list, before["題目"].values)
    first[1], last[1] = first[2], last[2]
    assert list(map(list, after["題目"].values)) == [title, header, first, last]
    assert first[3:] == OWN
    assert after["題目"]["B3"].font.bold
    with zipfile.ZipFile("b.xlsx") as file:
        parts = b"".join(map(file.read, file.namelist())).decode()
    assert "我的書店" not in parts and "他的麵店" not in parts


@pytest.mark.parametrize("pin", ["formula", "note", "name", "chart"])
def test_rows_stay_in_their_places_where_something_points_at_them(pin):
    def edit(sheet):
        if pin == "formula":
            sheet["H5"] = "=H3*2"
        elif pin == "name":
            sheet.parent.defined_names["last"] = DefinedName("last", attr_text="題目!$H$5")
        elif pin == "chart":
            chart = BarChart()
            chart.add_data(Reference(sheet, 8, 3, 8, 5))
            sheet.parent["說明"].add_chart(chart)
        else:
            sheet["H5"].comment = Comment("看這裡", "")

    before, after = workbook(edit)
    assert [row[1] for row in after["題目"].values][2:] == ["我的<書電>&", None, "你的花電"]
    assert (after["題目"]["H5"].value, after["題目"]["H5"].comment) == (
        before["題目"]["H5"].value,
        before["題目"]["H5"].comment,
    )


def test_a_formulas_saved_result_does_not_keep_a_clean_text():
    workbook(lambda sheet: sheet.parent["說明"].append(['="問："&題目!B3', '="答"']))
    with zipfile.ZipFile("a.xlsx") as plain, zipfile.ZipFile("saved.xlsx", "w") as saved:
        for name in plain.namelist():
            part = plain.read(name).decode()
            for cell, result in [("A2", "問：我的書店"), ("B2", "答")]:
                part = re.sub(
                    f'<c r="{cell}">(<f>.*?</f>).*?</c>', rf'<c r="{cell}" t="str">\1<v>{result}</v></c>', part
                )
            saved.writestr(name, part)
    mishear.score("saved.xlsx").export("c.xlsx", replace=True, allow_partial=True)
    assert list(openpyxl.load_workbook("c.xlsx", data_only=True)["說明"].values)[1] == (None, "答")
    assert openpyxl.load_workbook("c.xlsx")["說明"]["A2"].value == '="問："&題目!B3'


def test_categories_that_only_pandas_recorded_keep_their_order():
    rank = pd.Categorical(["low", "high", "high"], ["high", "unused", "low"], ordered=True)
    table = pa.Table.from_pandas(pd.DataFrame({"text": "書店", "asr_text": "書電", "n": [0, 1, 2], "rank": rank}))
    with pq.ParquetWriter("a.parquet", table.schema, store_schema=False) as file:
        file.write_table(table)
        file.add_key_value_metadata({"pandas": table.schema.metadata[b"pandas"]})
    run = mishear.score("a.parquet")
    for replace in (False, True):
        run.export("b.parquet", replace=replace, where="n!=1", overwrite=True)
        back = pq.read_table("b.parquet", read_dictionary=["rank"])["rank"].chunk(0)
        assert (back.dictionary.to_pylist(), back.to_pylist()) == (list(rank.categories), ["low", "high"])


@pytest.mark.parametrize("options", [{}, {"where": "n!=1"}])
def test_parquet_keeps_old_timestamps_and_nested_numbers(options):
    far = [datetime.datetime(9999, 12, 31, 1, 2, 3), None, datetime.datetime(1500, 1, 1)]
    own = {"n": [0, 1, 2], "until": far, "ids": [[2**63 - 1, None], [], None], "by": [[(1, "a")], [], [(2, None)]]}
    types = {"by": pa.map_(pa.int32(), pa.string())}
    table = pa.table(
        {"text": ["書店"] * 3, "asr_text": ["書電"] * 3} | {k: pa.array(v, types.get(k)) for k, v in own.items()}
    )
    pq.write_table(table, "a.parquet", use_deprecated_int96_timestamps=True, row_group_size=2)
    run = mishear.score("a.parquet")
    run.export("b.parquet", replace=True, **options)
    kept = [0, 2] if options else [0, 1, 2]
    for back in (pq.read_table("b.parquet", coerce_int96_timestamp_unit="us"), run.to_arrow(**options)):
        assert back.select(list(own)).to_pydict() == {name: [cells[row] for row in kept] for name, cells in own.items()}
    assert pq.read_metadata("b.parquet").schema.equals(pq.read_metadata("a.parquet").schema)


def test_a_copy_is_in_the_script_of_its_source_unless_another_is_named(pairs):
    def copy(**options):
        return pairs.to_pandas(**options).asr_text[1]

    pairs.export("copy.parquet", replace=True)
    assert pd.read_parquet("copy.parquet").text[1] == "麵包電5號"
    assert (copy(), copy(script="simplified"), copy(script="source", control=True)) == (
        "面包电5號",
        "面包电5号",
        "麵包店5號",
    )
    assert copy(traditional=True) == copy(script="traditional") == "麵包電5號"
