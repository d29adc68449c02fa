"""One stage: what it is trained on, its training, and the record beside its adapter."""

from __future__ import annotations

import json
import logging
import math
import shutil
import time
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from datasets import Dataset
from trl import SFTConfig, SFTTrainer

from .._errors import ConflictError, EngineError
from . import _model
from ._examples import Example
from ._settings import Settings

logger = logging.getLogger("mishear")

RECORD = "training.json"
LIBRARIES = ["mishear", "torch", "transformers", "trl", "peft", "accelerate"]


@dataclass(frozen=True)
class Stage:
    name: str
    folder: Path
    examples: list[Example]
    validation: list[Example]
    plan: dict[str, Any]
    """All that decides what it learns. Work in its folder is continued only under the same plan."""

    def stored(self) -> dict[str, Any] | None:
        """Its record, which has `results` once it is finished."""
        path = self.folder / RECORD
        if not path.exists():
            if self.folder.is_dir() and any(self.folder.iterdir()):
                raise ConflictError(f"{self.folder} holds other files; train into another folder")
            return None
        try:
            record: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
        except ValueError as cause:
            raise ConflictError(f"{path} is damaged: {cause}; remove {self.folder} to train it again") from cause
        was, now = (each | each.get("settings", {}) | {"settings": None} for each in (record, self.plan))
        if changed := [name for name in now if was.get(name) != now[name]]:
            raise ConflictError(
                f"{self.folder} was trained with another {', '.join(changed)}; remove it and the later stages, "
                "or train into another folder"
            )
        return record

    def save(self, record: dict[str, Any]) -> None:
        if PartialState().is_main_process:
            self.folder.mkdir(parents=True, exist_ok=True)
            draft = self.folder / f".{RECORD}"
            draft.write_text(json.dumps(record, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")
            draft.replace(self.folder / RECORD)
        PartialState().wait_for_everyone()

    def train(
        self, model: Any, commit: str | None, tokenizer: Any, settings: Settings, record: dict[str, Any] | None
    ) -> dict[str, Any]:
        """Goes on from its last checkpoint, if `record` says that it was begun."""
        if record is None:
            record = self.plan | {"model_revision": commit, "before": self.validate(model, tokenizer)}
            self.save(record)
        rows = [{"prompt": example.prompt, "completion": example.completion} for example in self.examples]
        trainer = SFTTrainer(
            model, self.config(settings), train_dataset=Dataset.from_list(rows), processing_class=tokenizer
        )
        start = time.monotonic()
        trainer.train(resume_from_checkpoint=self.last_checkpoint())
        seconds = time.monotonic() - start
        losses = [entry["loss"] for entry in trainer.state.log_history if "loss" in entry]
        if not math.isfinite(losses[-1]):
            raise EngineError(f"{self.name}: the loss is {losses[-1]}; remove {self.folder}, and lower learning_rate")
        trainer.save_model(str(self.folder))
        record["results"] = {
            "steps": trainer.state.global_step,
            "losses": losses,
            "model_revision": commit,
            "seconds_since_last_start": round(seconds, 1),
            "device": torch.cuda.get_device_name() if _model.has_gpu() else PartialState().device.type,
            "versions": {name: version(name) for name in LIBRARIES},
            "after": self.validate(model, tokenizer),
        }
        self.save(record)
        if PartialState().is_main_process:
            shutil.rmtree(self.folder / "checkpoints", ignore_errors=True)
        return record

    def config(self, settings: Settings) -> Any:
        return SFTConfig(
            output_dir=str(self.folder / "checkpoints"),
            completion_only_loss=True,
            # Those that are too long are left out already, so nothing is cut.
            max_length=None,
            optim="adamw_torch",
            learning_rate=settings.learning_rate,
            lr_scheduler_type="linear",
            per_device_train_batch_size=settings.batch_size,
            gradient_accumulation_steps=settings.accumulate // PartialState().num_processes,
            num_train_epochs=settings.epochs,
            max_steps=settings.steps_of(self.name) or -1,
            seed=settings.seed,
            use_cpu=PartialState().device.type == "cpu",
            bf16=_model.number_type() == torch.bfloat16,
            fp16=_model.number_type() == torch.float16,
            activation_checkpointing=_model.has_gpu(),
            activation_checkpointing_kwargs={"use_reentrant": False},
            ddp_find_unused_parameters=False,
            dataloader_pin_memory=_model.has_gpu(),
            save_steps=settings.save_every,
            save_total_limit=2,
            logging_steps=1,
            logging_nan_inf_filter=False,
            report_to="none",
        )

    def last_checkpoint(self) -> str | None:
        """The trainer writes its state last, so a checkpoint without it was cut short."""
        whole = [path.parent for path in self.folder.glob("checkpoints/checkpoint-*/trainer_state.json")]
        return str(max(whole, key=lambda folder: int(folder.name.rpartition("-")[2]))) if whole else None

    def validate(self, model: Any, tokenizer: Any) -> dict[str, Any] | None:
        """An answer is right if it is the example's to the letter."""
        if not self.validation:
            return None
        longest = max(len(tokenizer.encode(example.answer)) for example in self.validation)
        answers = [text for text, _ in _model.answer(model, tokenizer, self.validation, longest + 4)]
        wrong = [(each, text) for each, text in zip(self.validation, answers, strict=True) if text != each.answer]
        trained, count = {example.question for example in self.examples}, len(self.validation)
        seen = sum(example.question in trained for example in self.validation)
        note = f" ({seen} of them are also training examples)" if seen else ""
        logger.info("%s: %d of %d validation examples are right%s", self.name, count - len(wrong), count, note)
        return {
            "accuracy": (count - len(wrong)) / count,
            "examples": count,
            "also_in_training": seen,
            "first_wrong": [{"id": example.id, "answer": text} for example, text in wrong[:3]],
        }
