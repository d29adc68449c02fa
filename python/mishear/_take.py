"""One text, spoken in one voice under one condition, and what became of it."""

from __future__ import annotations

import base64
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import _native
from ._scoring import Alignment, align, escaped


@dataclass(frozen=True)
class Take:
    """It has a transcript, or a failure, or is still to make. A notebook shows its diff, with a play button."""

    id: str
    text: str
    asr_text: str | None
    cer: float | None
    severity: str | None
    voice: str | None
    condition: str
    flags: list[str]
    failure: str | None
    """Why it failed. For an exception in your own function, that and then its traceback."""
    position: int = field(repr=False)
    """Its row's place in the corpus, from 1."""
    text_column: str | None = field(repr=False)
    """Where its text came from, if its row has several."""
    norm: str = field(repr=False)
    audio: Path | None = field(repr=False)
    """The WAV file that the recogniser heard, if it was kept."""
    row: dict[str, Any] = field(repr=False)
    """Every cell of its row, as JSON has them."""
    speaker: dict[str, Any] | None = field(default=None, repr=False)
    """In a run with `speakers`: the `name`, the habits and the `mergers` of the one who said it."""
    alternatives: list[dict[str, Any]] = field(default_factory=list, repr=False)
    """In a run with `alternatives`: each hypothesis's `text` and `score`, best first."""
    tokens: list[dict[str, Any]] = field(default_factory=list, repr=False)
    """In a run with `tokens`: each one's `text`, `logprob`, `start` and `end`. Their texts, joined, are `asr_text`."""

    def align(self) -> Alignment | None:
        """Its text against its transcript, if it has one."""
        return None if self.asr_text is None else align(self.text, self.asr_text, norm=self.norm)

    def _repr_html_(self) -> str:
        score = None if self.cer is None else f"{_native.rate_name(self.norm)} {self.cer:.3f}, {self.severity}"
        facts = [self.id, self.text_column, self.voice, self.condition, score, *self.flags]
        parts = [f'<small style="opacity:.7">{escaped(" · ".join(filter(None, facts)))}</small>']
        if (alignment := self.align()) is not None:
            parts.append(alignment._repr_html_())
        else:
            parts.append(f"<div>{escaped(self.text)}</div><pre>{escaped(self.failure or 'still to make')}</pre>")
        if self.audio and self.audio.is_file():
            sound = base64.b64encode(self.audio.read_bytes()).decode()
            parts.append(f'<audio controls src="data:audio/wav;base64,{sound}"></audio>')
        return f"<div>{''.join(parts)}</div>"
