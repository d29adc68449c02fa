"""A user's function as a run's recogniser, or as one of its voices."""

from __future__ import annotations

import json
import operator
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ._errors import InputError
from ._native import without_passwords
from ._options import plain

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True)
class Recogniser:
    """A function that transcribes a run's audio in place of Whisper.

    It is given mono samples at 16 kHz, as a float32 NumPy array, and returns the transcript: a string, or a mapping
    with a `text`. With a `batch_size`, it is given a list of up to that many arrays, and returns a list.

    For a run that asks for them, the mapping also has `alternatives`, a list of `{"text", "score"}` with the best
    first, and `tokens`, a list of `{"text", "logprob", "start", "end"}`. Only the texts are required.

    The name is all that a run knows of the function. Give another whenever the model or its settings change.
    """

    name: str
    function: Callable[[Any], Any]
    batch_size: int | None = None

    def __post_init__(self) -> None:
        require_name_and_function(self)
        if self.batch_size is not None and self.batch_size < 1:
            raise InputError(f"batch_size must be 1 or more, not {self.batch_size}")


@dataclass(frozen=True)
class Voice:
    """A function that speaks a text.

    It returns `(samples, rate)`, or a mapping with `audio` and `sampling_rate`. The samples are mono: floats from -1
    to 1, or 16- or 32-bit integers.

    Stored speech is reused for the same name and text. Give another name whenever the model or its settings change.
    """

    name: str
    function: Callable[[str], Any]

    def __post_init__(self) -> None:
        require_name_and_function(self)


def require_name_and_function(engine: Recogniser | Voice) -> None:
    if not (isinstance(engine.name, str) and engine.name.strip() and callable(engine.function)):
        raise InputError(f'give a name and then a function: mishear.{type(engine).__name__}("my-model", function)')


def transcribe(recogniser: Recogniser, clips: list[bytes], keys: list[str]) -> list[tuple[bool, str]]:
    """For each clip, whether it was heard, and why it failed or else JSON with its text and those other `keys`."""
    import numpy as np

    arrays = [np.frombuffer(clip, np.float32).copy() for clip in clips]
    try:
        results = list_of(recogniser.function(arrays)) if recogniser.batch_size else [recogniser.function(arrays[0])]
        if len(results) != len(clips):
            raise ValueError(f"the recogniser gave {len(results)} transcripts for {len(clips)} clips")
        return [(True, reply_of(result, keys)) for result in results]
    except Exception as error:
        if len(clips) == 1:
            return [(False, describe(error))]
    # Only the clips that fail by themselves are failures.
    return [result for clip in clips for result in transcribe(recogniser, [clip], keys)]


def list_of(results: Any) -> list[Any]:
    if isinstance(results, (str, Mapping)):
        raise TypeError(f"with a batch_size the recogniser must return a list, not a {type(results).__name__}")
    return list(results)


def reply_of(result: object, keys: list[str]) -> str:
    text = result.get("text") if isinstance(result, Mapping) else result
    if not isinstance(text, str):
        raise TypeError(f"the recogniser must return a string or a mapping with a 'text', not {result!r:.80}")
    # Refuses half of a surrogate pair.
    text.encode()
    details = {key: result.get(key) for key in keys} if isinstance(result, Mapping) else {}
    return json.dumps({"text": text, **details}, default=plain, allow_nan=False)


def speak(voice: Voice, text: str) -> tuple[bytes, int] | str:
    """The samples and their rate, or why it failed."""
    try:
        match voice.function(text):
            case {"audio": samples, "sampling_rate": rate} | (samples, rate) if 0 < operator.index(rate) < 2**32:
                return mono_floats(samples).tobytes(), int(rate)
            case other:
                raise TypeError(f"the voice must return (samples, rate), not {other!r:.80}")
    except Exception as error:
        return describe(error)


def mono_floats(samples: Any) -> NDArray[np.float32]:
    import numpy as np

    array = np.atleast_1d(np.asarray(samples).squeeze())
    if array.ndim > 1:
        raise ValueError(f"the voice must return mono samples, not an array of shape {array.shape}")
    if array.dtype in (np.int16, np.int32):
        array = array / -float(np.iinfo(array.dtype).min)
    elif array.dtype.kind != "f":
        raise TypeError(f"the voice must return floats, or 16- or 32-bit integers, not {array.dtype}")
    return array.astype(np.float32)


def describe(error: Exception) -> str:
    """The exception, and then its traceback. It has no lines of source, which might hold a key."""
    lines: list[str] = []
    seen: list[BaseException] = []
    cause: BaseException | None = error
    while cause is not None and cause not in seen:
        lines += [
            f"{'Caused by ' if seen else ''}{type(cause).__name__}: {cause}",
            "Traceback (most recent call last):",
        ]
        frames = [frame for frame in traceback.extract_tb(cause.__traceback__) if frame.filename != __file__]
        lines += [f'  File "{frame.filename}", line {frame.lineno}, in {frame.name}' for frame in frames]
        if not frames:
            lines.pop()
        seen.append(cause)
        cause = cause.__cause__ or (None if cause.__suppress_context__ else cause.__context__)
    return without_passwords("\n".join(lines).encode(errors="backslashreplace").decode())
