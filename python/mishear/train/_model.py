"""Loads a model with its adapter, and has it answer."""

from __future__ import annotations

import gc
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from accelerate.utils import gather_object, parse_flag_from_env
from peft import LoraConfig, PeftModel, get_peft_model, prepare_model_for_kbit_training
from tqdm.auto import tqdm
from transformers import AutoModelForCausalLM, AutoTokenizer, BitsAndBytesConfig, GenerationConfig, set_seed
from transformers.utils.hub import cached_file

from .._errors import EngineError, InputError
from ._examples import Example
from ._settings import Settings

ANSWERS_AT_ONCE = 16
MARK = "<the answer>"


def join_processes() -> None:
    """The first call decides where the work runs. Unless it is told, accelerate joins no processes on CPUs."""
    PartialState(cpu=not torch.accelerator.is_available() or parse_flag_from_env("ACCELERATE_USE_CPU"))


def has_gpu() -> bool:
    return bool(PartialState().device.type == "cuda")


def number_type() -> Any:
    if not has_gpu():
        return torch.float32
    return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16


def load_tokenizer(name: str) -> Any:
    try:
        tokenizer = AutoTokenizer.from_pretrained(name)
    except (OSError, ValueError) as cause:
        raise EngineError(f"cannot load the model {name}: {cause}") from cause
    if not tokenizer.chat_template:
        raise InputError(f"the model {name} has no chat template; use its chat or instruct version")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return tokenizer


def count_tokens(tokenizer: Any, example: Example) -> int:
    return len(tokenizer.apply_chat_template(example.prompt + example.completion, return_dict=True)["input_ids"])


def revision(name: str) -> str | None:
    """The commit that a hub model's name stands for today. A folder has none."""
    if Path(name).is_dir():
        return None
    try:
        # The hub's cache keeps each commit's files in a folder of that name.
        return Path(cached_file(name, "config.json") or "").parent.name or None
    except (OSError, ValueError) as cause:
        raise EngineError(f"cannot load the model {name}: {cause}") from cause


def prompt_text(tokenizer: Any, example: Example) -> str:
    """With all that training puts before the answer, such as the empty think block of Qwen3's template."""
    asked: str = tokenizer.apply_chat_template(example.prompt, add_generation_prompt=True, tokenize=False)
    whole: str = tokenizer.apply_chat_template(
        example.prompt + replace(example, answer=MARK).completion, tokenize=False
    )
    trained = whole.rpartition(MARK)[0]
    # A mere space may belong to the answer's first token.
    return trained if trained.rstrip() not in ("", asked.rstrip()) else asked


def load(name: str, commit: str | None, adapter: Path | None, settings: Settings) -> Any:
    """With a new adapter, unless an earlier one is given."""
    # The model of the stage before may still be held by its trainer's cycles.
    gc.collect()
    torch.cuda.empty_cache()
    try:
        nf4 = {"load_in_4bit": True, "bnb_4bit_quant_type": "nf4", "bnb_4bit_compute_dtype": number_type()}
        model = AutoModelForCausalLM.from_pretrained(
            name,
            revision=commit,
            dtype=number_type(),
            device_map={"": PartialState().device} if has_gpu() else None,
            quantization_config=BitsAndBytesConfig(**nf4) if settings.four_bit else None,
        )
    except (OSError, ValueError, ImportError) as cause:
        raise EngineError(f"cannot load the model {name}: {cause}") from cause
    if settings.four_bit:
        model = prepare_model_for_kbit_training(model, use_gradient_checkpointing=False)
    set_seed(settings.seed)
    if adapter is not None:
        return PeftModel.from_pretrained(model, adapter, is_trainable=True, torch_device="cpu")
    lora = LoraConfig(
        r=settings.lora_rank,
        lora_alpha=settings.lora_alpha,
        lora_dropout=settings.lora_dropout,
        target_modules="all-linear",
        task_type="CAUSAL_LM",
    )
    return get_peft_model(model, lora)


def answer(model: Any, tokenizer: Any, examples: Sequence[Example], most_tokens: int) -> list[tuple[str, bool]]:
    """Each greedy answer, and whether the model finished it. The devices share the work, and each gets every answer."""
    ends = model.generation_config.eos_token_id
    ends = {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {None}
    # A new configuration, since a model's own may sample or penalise the repeats that a trace is full of.
    config = GenerationConfig(
        max_new_tokens=most_tokens,
        do_sample=False,
        num_beams=1,
        repetition_penalty=1.0,
        use_cache=True,
        eos_token_id=sorted(ends),
        pad_token_id=tokenizer.pad_token_id,
    )
    state, questions = PartialState(), {example.question: example for example in examples}
    own = sorted(questions.values(), key=lambda each: len(each.question))[state.process_index :: state.num_processes]
    answers = []
    model.eval()
    for start in tqdm(range(0, len(own), ANSWERS_AT_ONCE), desc="answering", leave=False, disable=None):
        batch = own[start : start + ANSWERS_AT_ONCE]
        inputs = tokenizer(
            [prompt_text(tokenizer, example) for example in batch],
            add_special_tokens=False,
            padding=True,
            padding_side="left",
            return_tensors="pt",
        ).to(model.device)
        with torch.autocast(model.device.type, number_type(), enabled=has_gpu()):
            outputs = model.generate(
                inputs["input_ids"], attention_mask=inputs["attention_mask"], generation_config=config
            )
        for example, tokens in zip(batch, outputs[:, inputs["input_ids"].shape[1] :].tolist(), strict=True):
            text = tokenizer.decode(tokens, skip_special_tokens=True).strip()
            answers.append((example.question, (text, not ends.isdisjoint(tokens))))
    by_question = dict(gather_object(answers))
    return [by_question[example.question] for example in examples]
