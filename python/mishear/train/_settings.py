"""What a training run can be told. The defaults are the COR paper's."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any

from .._errors import InputError

CURRICULUM = ("step0", "step1", "step2", "step3")
DIRECT = "direct"


def setting(default: Any, help: str, **argument: Any) -> Any:
    return field(default=default, metadata={"help": help, **argument})


@dataclass(frozen=True)
class Settings:
    """Each is also an option of `python -m mishear.train`. A tuple has one number for all stages, or one for each."""

    direct: bool = setting(False, "train on the answer alone, in one stage, and not on the curriculum")
    lora_rank: int = setting(16, "the rank of the adapter, which is on every linear layer")
    lora_alpha: int = setting(32, "the adapter's scale")
    lora_dropout: float = setting(0.05, "the adapter's dropout")
    four_bit: bool | None = setting(None, "hold the model's weights in 4 bits (default: if there is a CUDA GPU)")
    learning_rate: float = setting(5e-5, "AdamW's rate at the start of each stage; it falls to 0 by the end")
    batch_size: int = setting(1, "examples at once on each device")
    accumulate: int = setting(32, "batches in one step, on all devices together")
    epochs: float = setting(5.0, "passes over each stage's examples")
    steps: tuple[int, ...] = setting((), "the steps of a stage, in place of the epochs", type=int)
    max_tokens: int = setting(768, "an example that is longer is left out, and reported")
    asr_share: float = setting(0.5, "with transcripts, the share of examples that have one in place of their text")
    seed: int = setting(0, "the seed of the adapter, of the order and of the mixing")
    validate: tuple[int, ...] = setting((100,), "the validation examples to answer before and after a stage", type=int)
    save_every: int = setting(50, "the steps between two checkpoints")

    def __post_init__(self) -> None:
        above_zero = ["lora_rank", "lora_alpha", "learning_rate", "batch_size", "accumulate", "epochs"]
        for name in [*above_zero, "max_tokens", "save_every"]:
            if not getattr(self, name) > 0:
                raise InputError(f"{name} must be above 0, not {getattr(self, name)}")
        for name in ["lora_dropout", "asr_share"]:
            if not 0 <= getattr(self, name) <= 1:
                raise InputError(f"{name} must be from 0 to 1, not {getattr(self, name)}")
        for name, numbers, least in [("steps", self.steps or (1,), 1), ("validate", self.validate, 0)]:
            if len(numbers) not in (1, len(self.stages)) or min(numbers) < least:
                raise InputError(
                    f"{name} must be one number from {least} up, or one for each of {', '.join(self.stages)}"
                )

    @property
    def stages(self) -> tuple[str, ...]:
        return (DIRECT,) if self.direct else CURRICULUM

    def steps_of(self, stage: str) -> int | None:
        """None if the epochs decide."""
        return self.steps[self.stages.index(stage) % len(self.steps)] if self.steps else None

    def validate_of(self, stage: str) -> int:
        return self.validate[self.stages.index(stage) % len(self.validate)]

    def of_stage(self, stage: str) -> dict[str, Any]:
        """Those that decide what this stage learns."""
        settings = asdict(self) | {"steps": self.steps_of(stage)}
        return {name: value for name, value in settings.items() if name not in ("validate", "save_every")}
