"""The groups of keywords that several calls share, and how options are sent to Rust."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict

from ._errors import InputError

FilePath = str | os.PathLike[str]
Names = str | Sequence[str]
Unit = Literal["auto", "char", "word", "mixed"]
Script = Literal["source", "traditional", "simplified", "heard"]


class Reading(TypedDict, total=False):
    """How to read a table. Each is the command line's option of the same name."""

    text_column: Names
    id_column: str
    audio_column: str
    together: bool
    protect: Names
    spans: str
    tag_names: Sequence[str]
    encoding: str
    input_format: str
    columns: Sequence[str]
    quoted: bool
    sheet: str
    leave_no_han: bool
    leave_shorter: int
    leave_matching: Names


class Filter(TypedDict, total=False):
    """Which takes are wanted. `where` has tests such as `"kind=question"` and `"kind!=question"`."""

    severity: Names
    min_cer: float
    max_cer: float
    voice: Names
    condition: Names
    where: Names


class Selection(Filter, total=False):
    """Which takes to export, and how to score them. With `errors`, each row is one error."""

    errors: bool
    context: int
    """With `errors`: so many characters on each side of an error, in place of the whole texts."""
    script: Script
    traditional: bool
    """Short for `script="traditional"`."""
    control: bool
    flagged: Literal["keep", "drop", "original"]
    sample: int
    stratify: str
    match: str
    seed: int
    norm: str
    thresholds: tuple[float, float, float]
    unit: Unit


class Questions(Filter, total=False):
    """Which rows are the questions, and how their answers are scored. Each is `mishear eval`'s option of that name."""

    question_list: str
    metric: Literal["exact", "choice", "f1", "cmrc", "squad", "macro-f1", "slot-f1", "cer"]
    choices: Sequence[str]
    answer_pattern: str
    script: Script
    limit: int
    by: Names
    top: int
    seed: int
    norm: str
    thresholds: tuple[float, float, float]


def checked(keywords: Mapping[str, Any], group: type) -> dict[str, Any]:
    """Refuses a keyword that is not in the group, as Python does for a function's own. None is no value."""
    for name in keywords.keys() - group.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {name!r}")
    return given(keywords)


def given(keywords: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in keywords.items() if value is not None}


def with_filter(keywords: Mapping[str, Any], group: type) -> dict[str, Any]:
    """The group's keywords, with some gathered under `filter` and under `scoring`."""
    others = checked(keywords, group)
    filter = {name: others.pop(name) for name in Filter.__annotations__ if name in others}
    scoring = {name: others.pop(name) for name in ("norm", "thresholds") if name in others}
    return others | {"filter": filter, "scoring": scoring}


def to_json(**options: object) -> str:
    members = []
    for name, value in options.items():
        try:
            members.append(f'"{name}": {json.dumps(value, default=plain, allow_nan=False, ensure_ascii=False)}')
            # Refuses half of a surrogate pair.
            members[-1].encode()
        except (TypeError, ValueError) as cause:
            raise InputError(f"{name}: cannot use {value!r}") from cause
    return f"{{{', '.join(members)}}}"


def plain(value: Any) -> object:
    """For paths, NumPy's numbers and arrays, sets and generators."""
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Iterable):
        return list(value)
    raise TypeError(type(value))
