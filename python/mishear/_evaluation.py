"""What the noise costs a model."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from . import _native, _tables
from ._audit import ReportWithFigures
from ._host import Host
from ._options import FilePath, given, to_json


@dataclass(frozen=True)
class Chat:
    """A model at an OpenAI-compatible endpoint, and its prompt. Replies are stored, so none is asked for twice."""

    base_url: str = field(repr=False)
    model: str
    prompt: str | Sequence[Mapping[str, str] | str] = field(hash=False)
    """`{text}` is the clean text or the transcript, and `{name}` any other cell of the row. It may be a list of
    messages, each with a `role` and a `content`. In that list, `"{name}"` stands for the messages in that cell."""
    _: KW_ONLY
    system: str | None = None
    """A system message to send before the prompt."""
    control: bool = False
    """Also ask with each transcript's errors put right, so that the drop splits in two."""
    api_key_env: str | None = field(default=None, repr=False)
    """The environment variable that holds the key."""
    input: Literal["clean", "asr", "both"] = "both"
    max_tokens: int | Literal["auto"] | None = "auto"
    """By default 32,768, unless the model refuses that. None sends no limit."""
    temperature: float | None = None
    """By default 0, unless the model refuses that."""
    timeout: int = 1200
    requests_per_minute: int | None = None
    jobs: int = 4
    extra_body: dict[str, Any] | None = field(default=None, repr=False, hash=False)
    """More fields for each request, such as `{"enable_thinking": False}`."""
    refresh: bool = False
    """Ask again, in place of the stored replies."""


def chat_options(chat: Chat) -> str:
    options = asdict(chat)
    asking = {name: options.pop(name) for name in ("prompt", "system", "input", "control")}
    options["max_tokens"] = {"auto": None, None: "none"}.get(options["max_tokens"], chat.max_tokens)
    return to_json(chat=given(options), **asking)


def predictions_file(predictions: Any, name: str | None) -> tuple[Path, bytes | None] | None:
    """A path, or what a report is to call a table, with that table's bytes."""
    if predictions is None or isinstance(predictions, (str, os.PathLike)):
        return None if predictions is None else (Path(predictions), None)
    if isinstance(predictions, Mapping) and not any(str(key).lower().endswith("prediction") for key in predictions):
        predictions = {"id": [str(key) for key in predictions], "prediction": list(predictions.values())}
    path, table = _tables.to_parquet(predictions, "predictions", [])
    return Path(name or path), table


class Summary(ReportWithFigures):
    """Evaluations of any runs and models in one table, `results`. Its figure is `accuracy-runs`."""

    def __init__(self, evaluations: Iterable[Evaluation]) -> None:
        super().__init__(_native.summarise(Host(), [each._findings for each in evaluations]))


class ModelComparison(ReportWithFigures):
    """Two models on the questions that both answered. Its figure is `accuracy-models`."""

    @property
    def difference(self) -> float | None:
        """The second model's accuracy on the transcripts, less the first's."""
        difference: float | None = self["asr_accuracy"]["difference"]
        return difference


class Evaluation(ReportWithFigures):
    """How a model did, on clean text and on transcripts.

    Its figures are `accuracy`, `accuracy-conditions`, `accuracy-causes` and `accuracy-by`.
    """

    @property
    def clean_accuracy(self) -> float | None:
        """From 0 to 1. None if the clean text was not answered."""
        accuracy: float | None = self["clean_accuracy"]
        return accuracy

    @property
    def asr_accuracy(self) -> float | None:
        """From 0 to 1. None if the transcripts were not answered."""
        accuracy: float | None = self["asr_accuracy"]
        return accuracy

    @property
    def drop(self) -> float | None:
        """The first of those less the second."""
        drop: float | None = self["drop"]
        return drop

    def compare(self, other: Evaluation) -> ModelComparison:
        """Sets another model beside it. Differences are the other's figures less its own."""
        return ModelComparison(_native.compare_models(Host(), self._findings, other._findings))

    def save_predictions(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Writes the model's replies as JSON Lines, which `Run.evaluate` reads."""
        _native.save_predictions(Host(), self._findings, Path(path), overwrite)
