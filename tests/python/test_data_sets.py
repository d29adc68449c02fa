"""Noisy copies of published layouts, made with the real models and opened by the tools that read the originals.

The files have the data sets' columns and nesting. Their texts were written for these tests.
"""

import datetime
import decimal
import gzip
import json

import datasets
import pandas
import pyarrow
import pyarrow.parquet
from support import mishear, write_lines

PASSAGE = (
    "淡水河位於臺灣北部，全長約158公里，是臺灣第三長的河川。它的上游是大漢溪，發源於品田山，沿途流經新竹、桃園與新北。"
    "清代的商船可以從河口一路開到艋舺，運來布匹和瓷器，再載走茶葉與樟腦。後來河道逐漸淤積，大船改停在基隆港，"
    "沿岸的市街也慢慢沒落。如今河邊設有自行車道，每到假日，就有許多人到關渡欣賞紅樹林與候鳥。"
)


def load(folder, kind, *names, **options):
    files = [str(folder / name) for name in names]
    return datasets.load_dataset(kind, data_files=files, cache_dir=str(folder / "cache"), **options)["train"]


def test_drcd(tmp_path):
    answers = ["約158公里", "品田山", "茶葉與樟腦", "基隆港", "紅樹林與候鳥"]
    qas = [
        {
            "id": f"1-1-{n}",
            "question": "是什麼？",
            "answers": [{"id": "1", "text": a, "answer_start": PASSAGE.index(a)}],
        }
        for n, a in enumerate(answers)
    ]
    article = {"title": "淡水河", "id": "1", "paragraphs": [{"context": PASSAGE, "id": "1-1", "qas": qas}]}
    (tmp_path / "dev.json").write_text(json.dumps({"version": "1.3", "data": [article]}, ensure_ascii=False, indent=2))
    mishear(tmp_path, "run", "dev.json", "--spans", "squad")
    mishear(tmp_path, "export", "--replace", "--out", "noisy.json")
    assert json.loads(mishear(tmp_path, "audit", "--json"))["corpus_cer"] < 0.3

    before, after = (load(tmp_path, "json", name, field="data") for name in ["dev.json", "noisy.json"])
    assert before.features == after.features
    [paragraph] = after[0]["paragraphs"]
    assert paragraph["context"] != PASSAGE
    for old, new in zip(qas, paragraph["qas"], strict=True):
        [answer] = new["answers"]
        assert answer["text"] and paragraph["context"][answer["answer_start"] :].startswith(answer["text"])
        assert {**new, "answers": None} == {**old, "answers": None}


def test_massive(tmp_path):
    slots = ["[date : 星期五] [time : 早上九點] 叫醒我", "播放 [artist_name : 伍佰] 的歌", "把燈關掉"]
    plain = ["星期五早上九點叫醒我", "播放伍佰的歌", "把燈關掉"]
    other = {"locale": "zh-TW", "partition": "test", "slot_method": [{"slot": "date", "method": "translation"}]}
    rows = [
        {"id": str(n), **other, "utt": u, "annot_utt": a} for n, (u, a) in enumerate(zip(plain, slots, strict=True))
    ]
    write_lines(tmp_path / "zh-TW.jsonl", rows)
    mishear(tmp_path, "run", "zh-TW.jsonl", "--text-column", "utt", "--spans", "brackets:annot_utt")
    mishear(tmp_path, "export", "--replace", "--out", "noisy.jsonl.gz")
    assert gzip.open(tmp_path / "noisy.jsonl.gz").read()

    for old, new in zip(rows, load(tmp_path, "json", "noisy.jsonl.gz"), strict=True):
        names = [[word for word in row["annot_utt"].split() if word.startswith("[")] for row in (old, new)]
        values = [word.rstrip("]") for word in new["annot_utt"].split() if word[0] not in "[:"]
        assert names[0] == names[1] and "".join(values) == "".join(new["utt"].split())
        assert {**new, "utt": None, "annot_utt": None} == {**old, "utt": None, "annot_utt": None}


def test_tmmluplus(tmp_path):
    (tmp_path / "data").mkdir()
    header = "question,A,B,C,D,answer\n"
    (tmp_path / "data/math_test.csv").write_text(header + "四的平方根是多少？,2,±2,∞,(A)(B)皆是,B\n")
    (tmp_path / "data/geography_dev.csv").write_text(header + "臺灣最高的山是哪一座？,玉山,3952,Mt. Jade,無,A\n")
    leave = ["--leave-no-han", "--leave-shorter", "2", "--leave-matching", r"\([A-D]\)"]
    mishear(tmp_path, "run", "data", "--text-column", "question,A,B,C,D", *leave)
    mishear(tmp_path, "export", "--replace", "--out", "noisy")

    for name, spoken in [("math_test.csv", ["question"]), ("geography_dev.csv", ["question", "A"])]:
        before, after = (load(tmp_path, "csv", f"{tree}/{name}").to_pandas() for tree in ["data", "noisy"])
        assert before.question[0] != after.question[0]
        pandas.testing.assert_frame_equal(before.drop(columns=spoken), after.drop(columns=spoken))


def test_hub_parquet(tmp_path):
    mishear(tmp_path, "say", "前面是書店", "--out", "clip.wav")
    features = {
        "audio": datasets.Audio(decode=False),
        "sentence": datasets.Value("large_string"),
        "label": datasets.ClassLabel(names=["no", "yes"]),
        "votes": datasets.List({"by": datasets.Value("string"), "score": datasets.Value("float32")}),
    }
    columns = {
        "audio": [{"bytes": (tmp_path / "clip.wav").read_bytes(), "path": "gone.wav"}, None],
        "sentence": ["前面是飯店。", "後面是銀行。"],
        "label": [1, None],
        "votes": [[{"by": None, "score": 0.1}], []],
    }
    schema = datasets.Features(features).arrow_schema
    pyarrow.parquet.write_table(pyarrow.table(columns, schema=schema), tmp_path / "test.parquet")
    mishear(tmp_path, "run", "test.parquet")
    mishear(tmp_path, "export", "--replace", "--out", "noisy.parquet")

    before, after = (load(tmp_path, "parquet", name) for name in ["test.parquet", "noisy.parquet"])
    assert before.features == after.features and "飯" not in after[0]["sentence"]
    assert list(before.remove_columns("sentence")) == list(after.remove_columns("sentence"))
    mishear(tmp_path, "export", "--out", "takes.parquet")
    assert list(load(tmp_path, "parquet", "takes.parquet")["asr_text"]) == list(after["sentence"])


def test_parquet_keeps_every_type(tmp_path):
    moment = datetime.datetime(2020, 1, 2, 3, 4, 5)
    columns = {
        "text": pyarrow.array(["書店", "銀行"]).dictionary_encode(),
        "asr_text": ["書電", "銀航"],
        "second": pyarrow.array([moment, None], pyarrow.timestamp("s", "Asia/Taipei")),
        "day": pyarrow.array([moment.date(), None], pyarrow.date64()),
        "time": [moment.time(), None],
        "wait": [datetime.timedelta(seconds=3), None],
        "price": [decimal.Decimal("1.50"), None],
        "large": pyarrow.array([2**64 - 1, 0], pyarrow.uint64()),
        "image": [b"\xff\x00", None],
        "vector": pyarrow.array([[0.5, 1], [2, float("inf")]], pyarrow.list_(pyarrow.float32(), 2)),
        "counts": pyarrow.array([[("a", 1)], None], pyarrow.map_(pyarrow.string(), pyarrow.int8())),
        "nothing": [None, None],
    }
    for codec in ["snappy", "zstd", "gzip", "lz4"]:
        table = pyarrow.table(columns, metadata={"note": "甲"})
        pyarrow.parquet.write_table(table, tmp_path / "a.parquet", compression=codec)
        mishear(tmp_path, "score", "a.parquet", "--update")
        mishear(tmp_path, "export", "--replace", "--out", "b.parquet", "--force")
        before, after = (pyarrow.parquet.read_table(tmp_path / name) for name in ["a.parquet", "b.parquet"])
        assert before.schema.equals(after.schema, check_metadata=True)
        assert before.drop_columns("text") == after.drop_columns("text")
        assert after["text"].to_pylist() == columns["asr_text"]


def test_a_hub_folder_of_tagged_tokens_keeps_its_configurations_and_splits(tmp_path):
    tags = datasets.List(datasets.ClassLabel(names=["B-LOC", "I-LOC", "O"]))
    schema = datasets.Features({"tokens": datasets.List(datasets.Value("string")), "ner_tags": tags}).arrow_schema
    (tmp_path / "hub/news").mkdir(parents=True)
    for name, text in [("a", "我住在淡水河邊"), ("b", "他們去基隆港了")]:
        table = pyarrow.table({"tokens": [list(text)], "ner_tags": [[2, 2, 2, 0, 1, 1, 2]]}, schema=schema)
        pyarrow.parquet.write_table(table, tmp_path / f"hub/news/{name}.parquet")
    splits = "  - {split: train, path: news/a.parquet}\n  - {split: test, path: news/b.parquet}\n"
    (tmp_path / "hub/README.md").write_text(f"---\nconfigs:\n- config_name: news\n  data_files:\n{splits}---\n")
    mishear(tmp_path, "run", "hub")
    mishear(tmp_path, "export", "--replace", "--out", "noisy")

    before, after = (
        datasets.load_dataset(str(tmp_path / tree), "news", cache_dir=str(tmp_path / "cache"))
        for tree in ["hub", "noisy"]
    )
    assert after.num_rows == {"train": 1, "test": 1} and after["test"].features == before["test"].features
    for [row] in after.values():
        assert len(row["tokens"]) == len(row["ner_tags"]) and row["ner_tags"].count(0) == 1
