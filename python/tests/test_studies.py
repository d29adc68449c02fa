"""`experiment` and `reproduce`, on runs that are simulated and so need no model."""

import json

import pytest

import mishear

STUDY = """
recognisers = "shops.model"

[corpora.shops]
path = "shops.jsonl"

[exports.noisy]
replace = true
"""


@pytest.fixture
def study(pairs, folder):
    rows = [{"text": f"第{count}家書店要賣東西", "spans": [[3, 5, "shop"]]} for count in "一二三四五六"]
    (folder / "shops.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    mishear.simulate("shops.jsonl", like=pairs, save="shops.model")
    (folder / "study.toml").write_text(STUDY)
    return folder / "study.toml"


def test_an_experiment_is_made_once_and_its_export_again(study):
    assert not mishear.experiment(study, dry_run=True).out.exists()
    first = mishear.experiment(study, progress=False)
    assert first["problems"] == [] and (first.out / "README.md").is_file()
    assert sum(step["made"] for step in mishear.experiment(study, progress=False)["steps"]) == 0

    [copy] = first.out.glob("exports/noisy/*/shops.jsonl")
    assert mishear.reproduce(copy, corpus="shops.jsonl", like="shops.model").is_same
    copy.write_text(copy.read_text() + "{}\n")
    assert not mishear.reproduce(copy, corpus="shops.jsonl", like="shops.model").is_same
    with pytest.raises(mishear.InputError, match="`like=`"):
        mishear.reproduce(copy, corpus="shops.jsonl")


def test_a_misspelt_key_is_named(study):
    study.write_text(STUDY + "scrip = 'heard'\n")
    with pytest.raises(mishear.InputError, match=r"exports\.noisy.*scrip"):
        mishear.experiment(study)
