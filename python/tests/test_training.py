"""The training recipe, on a tiny model with random weights."""

import json
import logging
import shutil
import socket
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer, decoders, models
from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast
from trl import SFTTrainer

import mishear
from mishear.train import Settings, train

QUICK = Settings(steps=(6,), batch_size=2, accumulate=1, learning_rate=1e-2, validate=(2,), save_every=2)
DIRECT = replace(QUICK, direct=True)
TEMPLATE = (
    "{% for message in messages %}<{{ message.role }}>{{ message.content }}<end>{% endfor %}"
    "{% if add_generation_prompt %}<assistant>{% endif %}"
)


def command(line):
    return subprocess.run([sys.executable, "-m", *line.split()], capture_output=True, text=True, check=True).stdout


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def weights(folder):
    return torch.cat([each.flatten() for _, each in sorted(load_file(f"{folder}/adapter_model.safetensors").items())])


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """The first rows of each file."""
    folder = tmp_path_factory.mktemp("cor")
    command(f"mishear cor generate --out {folder}")
    for path in folder.rglob("*.jsonl"):
        path.write_text("".join(path.read_text().splitlines(keepends=True)[:20]))
    return folder


@pytest.fixture(scope="module")
def model(data, tmp_path_factory):
    """It has a token for each character."""
    special = ["<unknown>", "<user>", "<assistant>", "<end>"]
    characters = sorted({"\n", *"".join(path.read_text() for path in data.rglob("*.jsonl"))})
    tokens = Tokenizer(models.BPE({token: n for n, token in enumerate(special + characters)}, [], unk_token=special[0]))
    tokens.decoder = decoders.Fuse()
    tokens.add_special_tokens(special)
    folder = str(tmp_path_factory.mktemp("model"))
    PreTrainedTokenizerFast(tokenizer_object=tokens, eos_token="<end>", chat_template=TEMPLATE).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = LlamaConfig(vocab_size=tokens.get_vocab_size(), eos_token_id=3, initializer_range=0.1, **sizes)
    LlamaForCausalLM(config).save_pretrained(folder)
    return folder


def misheard(path, count=None):
    return mishear.score([row | {"asr_text": row["text"] + "嗯"} for row in lines(path)[:count]], name=path.stem)


@pytest.fixture
def batches(monkeypatch):
    """For each example that is trained on, its text and the part that has a loss."""
    seen, step = [], SFTTrainer.training_step

    def training_step(trainer, model, inputs, *rest):
        for tokens, labels in zip(inputs["input_ids"], inputs["labels"], strict=True):
            seen.append([trainer.processing_class.decode(part) for part in (tokens, labels[labels != -100])])
        return step(trainer, model, inputs, *rest)

    monkeypatch.setattr(SFTTrainer, "training_step", training_step)
    return seen


def test_the_loss_falls_in_each_stage_and_cor_eval_scores_the_predictions(data, model, folder):
    records = train(
        data, model, "out", replace(QUICK, steps=(12, 12, 12, 8)), predict=[misheard(data / "test.jsonl", 2)]
    )
    assert list(records) == ["step0", "step1", "step2", "step3"]
    for name, record in records.items():
        losses = record["results"]["losses"]
        assert max(losses[-2:]) < losses[0] - 0.1, name
        assert json.loads((folder / "out" / name / "training.json").read_text()) == record
    assert len({record["data_sha256"] for record in records.values()}) == 4
    result = json.loads(command("mishear cor eval test --predictions out/predictions/test.jsonl --json"))
    assert (result["clean_answers"], result["asr_answers"]) == (2, 2)


def test_each_stage_starts_from_the_one_before(data, model):
    train(data, model, "out", replace(QUICK, steps=(4, 1, 1, 1), validate=(0,)))
    trained = load_file("out/step0/adapter_model.safetensors")
    # A step of Adam moves no weight by more than the learning rate.
    assert max(each.abs().max() for name, each in trained.items() if "lora_B" in name) > 0.02
    for before, after in [(0, 1), (1, 2), (2, 3)]:
        assert 0.005 < (weights(f"out/step{after}") - weights(f"out/step{before}")).abs().max() < 0.0101


def test_only_the_answer_has_a_loss_and_a_share_of_the_questions_is_misheard(data, model, batches):
    settings = replace(DIRECT, steps=(), epochs=1, asr_share=0.25)
    record = train(data, model, "out", settings, asr=misheard(data / "train.jsonl"))["direct"]
    assert len(batches) == 20 and {learnt[:-7] for _, learnt in batches} == {"結論：使用者面朝"}
    assert sum("<unknown> | Coordinates" in text or "嗯 | Coordinates" in text for text, _ in batches) == 5
    assert record["transcripts"] == {"run": "train", "simulated": False, "examples": 5}
    with pytest.raises(mishear.InputError, match="'test-0001' of the run 'test' is not among the training examples"):
        train(data, model, "leak", settings, asr=misheard(data / "test.jsonl"))


def test_a_long_example_is_reported_and_never_cut(data, model, batches, caplog):
    rows = lines(data / "messages/direct_train.jsonl")
    long = [row["id"] for row in rows if sum(len(message["content"]) + 2 for message in row["messages"]) > 100]
    with caplog.at_level(logging.WARNING, "mishear"):
        record = train(data, model, "out", replace(DIRECT, steps=(), epochs=1, max_tokens=100))["direct"]
    assert 0 < len(long) < 20 and record["too_long"] == long and f"{len(long)} of 20 examples" in caplog.text
    assert len(batches) == 20 - len(long) and all(learnt.endswith("方<end>") for _, learnt in batches)


def test_an_interrupted_run_goes_on_from_its_checkpoint_to_the_same_weights(data, model, batches, monkeypatch):
    step = SFTTrainer.training_step

    def interrupted(trainer, *rest):
        if trainer.state.global_step == 5:
            raise KeyboardInterrupt
        return step(trainer, *rest)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(SFTTrainer, "training_step", interrupted)
        train(data, model, "halves", DIRECT)
    batches.clear()
    for _ in range(2):
        assert len(train(data, model, "halves", DIRECT)["direct"]["results"]["losses"]) == 6 and len(batches) == 4
    train(data, model, "whole", DIRECT)
    assert torch.equal(weights("halves/direct"), weights("whole/direct"))
    with pytest.raises(mishear.ConflictError, match="another learning_rate"):
        train(data, model, "halves", replace(DIRECT, learning_rate=1))


def test_two_processes_share_the_steps_and_the_predictions(data, model, folder):
    misheard(data / "test.jsonl", 3)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # `--multi_gpu` is what starts several processes. With no GPU in sight, they use the CPU.
    launch = f"accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_port {port}"
    options = f"{data} --model {model} --out out --direct --epochs 1 --accumulate 4 --validate 3 --predict test"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ACCELERATE_USE_CPU", "true")
        command(f"{launch} -m mishear.train {options}")
    assert json.loads((folder / "out/direct/training.json").read_text())["results"]["steps"] == 5
    assert [row["id"] for row in lines(folder / "out/predictions/test.jsonl")] == [f"test-000{n}" for n in (1, 2, 3)]


def test_an_empty_think_block_in_the_template_is_no_part_of_an_answer(data, model, folder):
    tokenizer = AutoTokenizer.from_pretrained(shutil.copytree(model, folder / "thinker"))
    # As in Qwen3's, the block comes with each answer, and not with the prompt. Its characters are ones that it has.
    block = "{{ '(think)' if message.role == 'assistant' }}{{ message.content }}"
    tokenizer.chat_template = TEMPLATE.replace("{{ message.content }}", block)
    tokenizer.save_pretrained("thinker")
    row = lines(data / "messages/direct_train.jsonl")[0]
    row["messages"][1]["content"] = "北"
    (folder / "messages").mkdir()
    for split in ["train", "val"]:
        (folder / f"messages/direct_{split}.jsonl").write_text(json.dumps(row))
    record = train(folder, "thinker", "out", replace(DIRECT, steps=(40,), save_every=99))["direct"]
    assert (record["before"]["accuracy"], record["results"]["after"]["accuracy"]) == (0, 1)


def test_a_hub_models_commit_is_recorded(data, model, folder, monkeypatch):
    commit, repository = "0123456789" * 4, folder / "hub/models--org--tiny"
    shutil.copytree(model, repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(commit)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(folder / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    record = train(data, "org/tiny", "out", replace(DIRECT, steps=(1,), validate=(0,)))["direct"]
    assert record["results"]["model_revision"] == commit


def test_the_defaults_are_the_papers():
    paper = {"lora_rank": 16, "lora_alpha": 32, "lora_dropout": 0.05, "learning_rate": 5e-5}
    paper |= {"batch_size": 1, "accumulate": 32, "epochs": 5, "max_tokens": 768, "steps": None}
    assert paper.items() <= Settings().of_stage("step3").items()
