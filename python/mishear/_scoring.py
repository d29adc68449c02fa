"""Scoring and aligning pairs, with no database."""

from __future__ import annotations

import html
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import NamedTuple, overload

from . import _native
from ._errors import InputError
from ._options import Unit


class Step(NamedTuple):
    """What was said and what was heard at one place. The offsets are into the two texts, as for a slice."""

    edit: str
    """`match`, `substitution`, `deletion` or `insertion`."""
    cause: str | None
    """Why it is an error, such as `homophone`. None for a match."""
    said: str
    heard: str
    start: int
    end: int
    asr_start: int
    asr_end: int


@dataclass(frozen=True)
class Alignment:
    """A reference against its transcript. Iterate over it for the steps. A notebook shows it with its errors marked."""

    reference: str
    hypothesis: str
    errors: list[Step] = field(hash=False)
    """The steps that are not matches."""
    _norm_and_unit: tuple[str, str] = field(repr=False)

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """The matches and the errors, in order."""
        [steps] = _native.align([self.reference], [self.hypothesis], *self._norm_and_unit, True)
        return tuple(map(Step._make, steps))

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps)

    def __len__(self) -> int:
        return len(self.steps)

    def _repr_html_(self) -> str:
        said = marked(self.reference, [range(step.start, step.end) for step in self.errors], "#0072B2", "solid")
        heard = marked(self.hypothesis, [range(e.asr_start, e.asr_end) for e in self.errors], "#D55E00", "dotted")
        label = '<small style="display:inline-block;width:4em;opacity:.7">'
        return (
            f'<div lang="zh-TW" style="font-size:1.2em">{label}said</small>{said}<br>{label}heard</small>{heard}</div>'
        )


def escaped(text: str) -> str:
    """Jupyter would set what stands between two dollar signs as mathematics, unless they are in different elements."""
    return html.escape(text).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")


def marked(text: str, places: Sequence[range], colour: str, line: str) -> str:
    wrong = {index for place in places for index in place}
    mark = f'<mark style="color:inherit;background:{colour}33;border-bottom:2px {line} {colour};padding:0">'
    parts = []
    for is_wrong, characters in groupby(enumerate(text), lambda each: each[0] in wrong):
        part = escaped("".join(character for _, character in characters))
        parts.append(f"{mark}{part}</mark>" if is_wrong else part)
    return "".join(parts)


def cer(
    reference: str | Iterable[str], hypothesis: str | Iterable[str], *, norm: str = "standard", unit: Unit = "char"
) -> float:
    """The character error rate of one pair. For lists, all their errors over all their characters.

    `standard` forgives punctuation, Simplified script and other ways to write a number. `strict` forgives nothing, and
    equals jiwer's `cer`. With `unit="word"` it is the word error rate.
    """
    references, hypotheses = in_pairs(reference, hypothesis)
    with naming_bad_texts(references, hypotheses):
        errors, length = _native.count_errors(references, hypotheses, norm, unit)
    if length == 0:
        raise InputError(f"the reference is empty under the normaliser {norm!r}, so it has no error rate")
    return errors / length


def wer(reference: str | Iterable[str], hypothesis: str | Iterable[str], *, norm: str = "english") -> float:
    """The word error rate of one pair. For lists, all their errors over all their words.

    `english` gives the counts of Whisper's English normaliser. For another language, name its basic one: `basic-fr`.
    `strict` forgives nothing, and equals jiwer's `wer`.
    """
    return cer(reference, hypothesis, norm=norm, unit="word")


@overload
def align(reference: str, hypothesis: str, *, norm: str = ..., unit: Unit = ...) -> Alignment: ...  # type: ignore[overload-overlap]
@overload
def align(
    reference: Iterable[str], hypothesis: Iterable[str], *, norm: str = ..., unit: Unit = ...
) -> list[Alignment]: ...
def align(
    reference: str | Iterable[str], hypothesis: str | Iterable[str], *, norm: str = "standard", unit: Unit = "auto"
) -> Alignment | list[Alignment]:
    """Aligns one pair, or each pair of two lists. The errors are those that `cer` counts, or `wer` under `english`."""
    references, hypotheses = in_pairs(reference, hypothesis)
    with naming_bad_texts(references, hypotheses):
        errors = _native.align(references, hypotheses, norm, unit, False)
    counted = (norm, unit)
    alignments = [
        Alignment(said, heard, list(map(Step._make, steps)), counted)
        for said, heard, steps in zip(references, hypotheses, errors, strict=True)
    ]
    return alignments[0] if isinstance(reference, str) else alignments


def in_pairs(reference: str | Iterable[str], hypothesis: str | Iterable[str]) -> tuple[list[str], list[str]]:
    references, hypotheses = as_list(reference), as_list(hypothesis)
    if len(references) != len(hypotheses):
        raise InputError(f"there are {len(references)} references, but {len(hypotheses)} hypotheses")
    return references, hypotheses


def as_list(texts: str | Iterable[str]) -> list[str]:
    if hasattr(texts, "columns") or isinstance(texts, (dict, set, frozenset)):
        raise InputError(f"give a string or a list of strings, such as one column, not a {type(texts).__name__}")
    if hasattr(texts, "to_pylist"):
        return list(texts.to_pylist())
    return list(texts) if isinstance(texts, Iterable) and not isinstance(texts, (str, bytes)) else [texts]


@contextmanager
def naming_bad_texts(references: Sequence[object], hypotheses: Sequence[object]) -> Iterator[None]:
    try:
        yield
    except (TypeError, UnicodeError):
        require_texts(references, hypotheses)
        raise


def require_texts(references: Sequence[object], hypotheses: Sequence[object]) -> None:
    for name, texts in ("reference", references), ("hypothesis", hypotheses):
        for index, text in enumerate(texts):
            if not isinstance(text, str) or text.encode(errors="ignore").decode() != text:
                raise InputError(f"the {name} at index {index} is {text!r:.80}, which is not a text") from None
