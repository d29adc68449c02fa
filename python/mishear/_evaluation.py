"""What the noise costs a model."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any, Literal

from . import _native
from ._audit import ReportWithFigures
from ._host import Host
from ._options import FilePath


@dataclass(frozen=True)
class Chat:
    """A model at an OpenAI-compatible endpoint, and its prompt. Replies are stored, so none is asked for twice."""

    base_url: str = field(repr=False)
    model: str
    prompt: str
    """`{text}` is the clean text or the transcript, and `{name}` any other cell of the row."""
    _: KW_ONLY
    api_key_env: str | None = field(default=None, repr=False)
    """The environment variable that holds the key."""
    input: Literal["clean", "asr", "both"] = "both"
    max_tokens: int | None = 1024
    temperature: float | None = None
    """By default 0, unless the model refuses that."""
    timeout: int = 300
    requests_per_minute: int | None = None
    jobs: int = 4
    extra_body: dict[str, Any] | None = field(default=None, repr=False, hash=False)
    """More fields for each request, such as `{"enable_thinking": False}`."""
    refresh: bool = False
    """Ask again, in place of the stored replies."""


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
