"""What features.py times, in order. Later features read the runs that earlier ones store."""

from typing import NamedTuple


class Feature(NamedTuple):
    name: str
    command: str = ""
    """Arguments for mishear. Python's are in `python`, and another package's code is in `peer`."""
    python: str = ""
    peer: str = ""


# Run before the clock starts.
SETUP = """
import json, sqlite3, jiwer, pandas
from whisper_normalizer.english import EnglishTextNormalizer
import mishear

def pairs():
    rows = [json.loads(line) for line in open("pairs.jsonl")]
    return [row["text"] for row in rows], [row["asr_text"] for row in rows]

def process(said, heard):
    if language == "zh":
        return jiwer.process_characters(said, heard)
    normalise = EnglishTextNormalizer()
    return jiwer.process_words(list(map(normalise, said)), list(map(normalise, heard)))

def table():
    return pandas.read_sql("SELECT * FROM pairs WHERE run = 'pairs'", sqlite3.connect("mishear.db"))

def run(name="pairs"):
    return mishear.open("mishear.db", name)
"""
IN_MEMORY = "said, heard = pairs()"
NORM = "norm='standard' if language == 'zh' else 'english'"


def export(ending: str, peer: str) -> Feature:
    return Feature(f"export to {ending}", f"export pairs --out a.{ending}", f"run().export('b.{ending}')", peer)


TEXT = [
    Feature("cer", "", f"mishear.cer(said, heard, {NORM}, unit='auto')", "process(said, heard)"),
    Feature("align", "", f"mishear.align(said, heard, {NORM})", "process(said, heard)"),
    Feature(
        "score",
        "score pairs.jsonl --language {language}",
        "mishear.score('pairs.jsonl', db='python.db', language=language)",
        "process(*pairs())",
    ),
    Feature("audit", "audit pairs --by label", "run().audit(by='label')"),
    Feature("audit's page", "audit pairs --html a.html", "run().audit(html='b.html')"),
    Feature("simulate: learn", "simulate --like pairs --save a.model"),
    Feature(
        "simulate: draw",
        "simulate pairs.jsonl --like a.model --name drawn",
        "mishear.simulate('pairs.jsonl', 'a.model', db='drawn.db')",
    ),
    Feature("compare", "compare pairs drawn", "run().compare(run('drawn'))"),
    Feature(
        "eval",
        "eval pairs --label-column label --predictions predictions.jsonl",
        "run().evaluate('label', 'predictions.jsonl')",
    ),
    export("jsonl", "table().to_json('c.jsonl', orient='records', lines=True, force_ascii=False)"),
    export("csv", "table().to_csv('c.csv')"),
    export("xlsx", ""),
    export("parquet", "table().to_parquet('c.parquet')"),
    Feature("to_pandas", "", "run().to_pandas()", "table()"),
    Feature("a noisy copy", "export pairs --replace --out d.jsonl", "run().export('e.jsonl', replace=True)"),
    Feature(
        "a row for each error",
        "export pairs --errors --context 20 --out f.jsonl",
        "run().export('g.jsonl', errors=True, context=20)",
    ),
    Feature("score Parquet", "score a.parquet --language {language} --db parquet.db"),
    Feature("a noisy copy of Parquet", "export --db parquet.db --replace --out d.parquet"),
    Feature(
        "plan a run",
        "run pairs.jsonl --language {language} --limit 0 --db planned.db",
        "mishear.run('pairs.jsonl', language=language, limit=0, db='planned-too.db')",
    ),
    Feature("doctor", "doctor"),
]

# The recogniser answers at once.
HEAR = "--language {language} --asr deaf.toml"
CONDITIONS = "white:10,pink:10,reverb:0.5,phone,speed:1.1,opus:16"
AUDIO = [
    Feature(
        "recordings",
        f"run files.jsonl {HEAR}",
        "mishear.run('files.jsonl', language=language, asr='deaf.toml', db='python.db')",
    ),
    Feature("segments of one file", f"run segments.jsonl {HEAR} --keep-audio none"),
    Feature("noise from that file", f"run files.jsonl {HEAR} --db noise.db --condition noise:10 --noise-dir long"),
    Feature("six conditions", f"run files.jsonl {HEAR} --db six.db --keep-audio none --condition {CONDITIONS}"),
    Feature("merge", "merge mishear.db --db merged.db"),
    Feature("export an audiofolder", "export files --format audiofolder --out folder"),
    Feature("a page with its audio", "audit files --html a.html --embed-audio"),
]
