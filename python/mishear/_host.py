"""What Rust calls while it works: the log, the progress bar and the user's functions."""

from __future__ import annotations

import logging
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from . import _callables

logger = logging.getLogger("mishear")


@dataclass
class Host:
    recogniser: _callables.Recogniser | None = None
    voices: Mapping[str, _callables.Voice] = field(default_factory=dict)
    bar: Any = None

    def log(self, is_warning: bool, message: str) -> None:
        # A failed take keeps its traceback, so the log need not repeat it.
        message = message.partition("\nTraceback")[0]
        if is_warning:
            if self.bar is not None:
                self.bar.clear()
            logger.warning("%s", message)
        else:
            logger.info("%s", message)
            # Until the work begins, the bar says what is being waited for, such as a download.
            if self.bar is not None and self.bar.total is None:
                self.bar.set_description_str(message.splitlines()[0])

    def progress(self, done: int, total: int, failed: int, cer: float | None, rate: str) -> None:
        if self.bar is None:
            return
        if self.bar.total is None:
            self.bar.bar_format = None
            self.bar.set_description_str("", refresh=False)
            self.bar.reset(total)
        self.bar.total = total
        parts = [f"{rate} {cer:.3f}" if cer is not None else "", f"{failed} failed" if failed else ""]
        self.bar.set_postfix_str(", ".join(filter(None, parts)), refresh=False)
        self.bar.update(done - self.bar.n)

    def transcribe(self, clips: list[bytes], keys: list[str]) -> list[tuple[bool, str]]:
        assert self.recogniser is not None
        return _callables.transcribe(self.recogniser, clips, keys)

    def speak(self, voice: str, text: str) -> tuple[bytes, int] | str:
        return _callables.speak(self.voices[voice], text)


@contextmanager
def progress_bar(is_shown: bool) -> Iterator[Any]:
    if not is_shown or sys.stderr is None:
        yield None
        return
    with warnings.catch_warnings():
        # In Jupyter without ipywidgets, it warns and draws the bar as text.
        warnings.simplefilter("ignore")
        from tqdm.auto import tqdm
    is_watched = sys.stderr.isatty() or "ipykernel" in sys.modules
    with tqdm(unit="take", bar_format="{desc}", mininterval=0.1 if is_watched else 15, miniters=1) as bar:
        yield bar
        # A run with nothing left to make has no progress to show.
        bar.leave = bar.total is not None
