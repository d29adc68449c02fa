"""Each export, read back by the tool that it is for."""

import json
import re
import subprocess

import pandas
import pytest
from support import HOSTILE, mishear, recorded_run, write_lines

TEXTS = [*HOSTILE, "前面是書店", '前面,是"書"\n店 (a) ;;']


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run with spaces")
    extras = [{"n": n / 2, "ok": n > 2, "mixed": [1, "a", None][n % 3]} for n in range(len(TEXTS))]
    ids = [*HOSTILE, "007", "{A}"]
    return folder, recorded_run(folder, [{"id": i, "text": t, **e} for i, t, e in zip(ids, TEXTS, extras, strict=True)])


def columns(rows, *names):
    return [[row[name] for name in names] for row in rows]


@pytest.mark.parametrize("kind, read", [("csv", pandas.read_csv), ("xlsx", pandas.read_excel)])
def test_pandas(run, kind, read):
    folder, takes = run
    mishear(folder, "export", "--exact", "--out", f"out.{kind}")
    table = read(folder / f"out.{kind}")
    names = ["id", "text", "asr_text", "errors", "severity", "n", "ok"]
    assert columns(table.to_dict("records"), *names) == columns(takes, *names)
    assert list(table.cer) == pytest.approx([take["cer"] for take in takes])
    assert [table[name].dtype.kind for name in ["errors", "n", "ok"]] == ["i", "f", "b"]


def test_datasets(run):
    import datasets
    import soundfile

    folder, takes = run
    mishear(folder, "export", "--format", "audiofolder", "--out", "hf")
    loaded = datasets.load_dataset("audiofolder", data_dir=str(folder / "hf"), cache_dir=str(folder / "cache"))["test"]
    rows = list(loaded.cast_column("audio", datasets.Audio(decode=False)))
    names = ["id", "text", "asr_text", "cer", "n", "ok"]
    assert columns(rows, *names) == columns(takes, *names)
    assert {soundfile.info(row["audio"]["path"]).samplerate for row in rows} == {16000}


def test_lhotse(run):
    from lhotse import validate_recordings_and_supervisions
    from lhotse.kaldi import load_kaldi_data_dir

    folder, takes = run
    mishear(folder, "export", "--format", "kaldi", "--out", "kaldi")
    recordings, supervisions, _ = load_kaldi_data_dir(folder / "kaldi", 16000)
    validate_recordings_and_supervisions(recordings, supervisions, read_data=True)
    ids = [json.loads(line)["utt_id"] for line in (folder / "kaldi/takes.jsonl").read_text().splitlines()]
    assert len(supervisions) == len(takes)
    assert [supervisions[name].text for name in ids] == [" ".join(take["text"].split()) for take in takes]


@pytest.mark.parametrize("norm", ["strict", "standard"])
def test_sclite(run, norm):
    folder, takes = run
    mishear(folder, "export", "--format", "trn", "--out", norm, "--norm", norm)
    command = "sctk sclite -r ref.trn trn -h hyp.trn trn -i spu_id -e utf-8 -s -o rsum stdout"
    report = subprocess.run(command.split(), cwd=folder / norm, capture_output=True, text=True, check=True).stdout
    sums = re.findall(r"\d+", next(line for line in report.splitlines() if "| Sum" in line))
    audit = json.loads(mishear(folder, "audit", "--json", "--norm", norm))
    assert [int(sums[0]), int(sums[6])] == [len(takes), audit["errors"]]
    # The standard normaliser may write a sign as its word, as 除以 for the / of ../x.
    assert int(sums[1]) == audit["ref_chars"] + (2 if norm == "standard" else 0)


def test_cor_files_have_the_columns_and_types_that_the_authors_scripts_need(tmp_path):
    mishear(tmp_path, "cor", "generate", "--out", ".")
    for name in ["test", "cross_domain", "ambiguity"]:
        rows = [json.loads(line) for line in (tmp_path / f"{name}.jsonl").read_text().splitlines()]
        heard = ["", *(row["text"].replace("店", "電") for row in rows[1:])]
        write_lines(tmp_path / f"{name}.jsonl", [{**row, "asr_text": h} for row, h in zip(rows, heard, strict=True)])
        mishear(tmp_path, "score", f"{name}.jsonl")
        mishear(tmp_path, "export", "--format", "cor", "--out", ".")

    inputs, trace = ["multimodal_input_asr", "multimodal_input_clean"], "training_target"
    ambiguity = ["original_text", "landmarks", "variation_subtype", "variation_details", "spatial_relations"]
    for file, rows, texts, others in [
        ("step3_test.csv", 696, [*inputs, "asr_text", trace, "text_variation_type"], {"has_asr_error": "b"}),
        ("step3_train.csv", 3216, [inputs[1], trace], {}),
        ("step3_val.csv", 688, [inputs[1], trace], {}),
        ("r2_cross_domain.xlsx", 540, inputs, {"has_asr_error": "b", "asr_similarity": "f", "landmark_count": "i"}),
        ("r3_robustness.xlsx", 150, [*ambiguity, "clean_text"], {"landmark_count": "i"}),
        ("r3_robustness_clean.xlsx", 150, ambiguity, {"landmark_count": "i"}),
    ]:
        table = (pandas.read_csv if file.endswith("csv") else pandas.read_excel)(tmp_path / file)
        assert len(table) == rows and not table.isna().any().any(), file
        assert all(isinstance(cell, str) for name in ["sample_id", *texts] for cell in table[name]), file
        assert {name: table[name].dtype.kind for name in others} == others, file
        assert set(table.target_direction) == {"North", "East", "South", "West"}, file
