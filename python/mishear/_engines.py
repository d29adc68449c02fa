"""The voices and the recogniser that a call names, which may be the user's own functions."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import Any, Literal

from ._callables import Recogniser, Voice
from ._errors import InputError
from ._options import FilePath

Device = Literal["auto", "cpu", "gpu"]
Voices = FilePath | Voice | Sequence[FilePath | Voice]


def engines(
    voice: Voices | None, asr: FilePath | Recogniser | None
) -> tuple[dict[str, Any], Recogniser | None, dict[str, Voice]]:
    """The options that name them to Rust, and the functions among them."""
    voices = list(voice) if isinstance(voice, Iterable) and not isinstance(voice, str) else [voice]
    function = asr if isinstance(asr, Recogniser) else None
    if asr is not None and not isinstance(asr, (Recogniser, str, os.PathLike)):
        raise InputError('a run knows its recogniser by a name: pass asr=mishear.Recogniser("my-model", function)')
    if any(callable(each) for each in voices):
        raise InputError('a run knows each voice by a name: pass voice=mishear.Voice("my-voice", function)')
    named = [(each.name, True) if isinstance(each, Voice) else (each, False) for each in voices]
    options = {
        "voice": None if voice is None else named,
        "asr": function and (function.name, function.batch_size or 1),
        "asr_file": None if function else asr,
    }
    return options, function, {each.name: each for each in voices if isinstance(each, Voice)}
