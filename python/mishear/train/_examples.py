"""Reads the chat examples that `mishear cor generate` writes, and puts transcripts into them."""

from __future__ import annotations

import hashlib
import json
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .._errors import FileError, InputError
from .._run import Run
from .._take import Take

Messages = list[dict[str, str]]


@dataclass(frozen=True)
class Example:
    id: str
    question: str
    answer: str
    utterance: str
    """The part of the question that is spoken. Empty if none is."""

    @property
    def prompt(self) -> Messages:
        return [{"role": "user", "content": self.question}]

    @property
    def completion(self) -> Messages:
        return [{"role": "assistant", "content": self.answer}]

    def heard_as(self, transcript: str) -> Example:
        return replace(self, question=self.question.replace(self.utterance, transcript, 1), utterance=transcript)


def read(data: Path, stage: str, split: str) -> list[Example]:
    path = data / "messages" / f"{stage}_{split}.jsonl"
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, UnicodeError) as cause:
        raise FileError(f"cannot read {path}, which `mishear cor generate` writes: {cause}") from cause
    examples = [parse(line, f"{path}, line {number}") for number, line in enumerate(lines, 1) if line.strip()]
    if not examples:
        raise InputError(f"{path} has no examples")
    return examples


def parse(line: str, place: str) -> Example:
    try:
        row = json.loads(line)
    except ValueError as cause:
        raise InputError(f"{place} is not JSON: {cause}") from cause
    match row:
        case {
            "id": str(id),
            "messages": [{"role": "user", "content": str(question)}, {"role": "assistant", "content": str(answer)}],
        }:
            utterance = row.get("utterance") or ""
            if not isinstance(utterance, str) or utterance not in question:
                raise InputError(f"{place}: its utterance is not in the user's message")
            return Example(id, question, answer, utterance)
    raise InputError(f'{place} needs an "id", and "messages" with one of the user and then one of the assistant')


def transcripts(run: Run, examples: Sequence[Example], what: str) -> dict[str, list[Take]]:
    """The run's finished takes by id. Each must be of one of these examples, which are `what`."""
    utterances, takes = {example.id: example.utterance for example in examples}, defaultdict(list)
    for take in run.takes():
        if utterances.get(take.id) != take.text:
            raise InputError(f"the row {take.id!r} of the run {run.name!r} is not among {what}")
        if take.asr_text is not None:
            takes[take.id].append(take)
    if not takes:
        raise InputError(f"the run {run.name!r} has no finished take")
    return dict(takes)


def mix(examples: Sequence[Example], takes: Mapping[str, list[Take]], share: float, seed: int) -> list[Example]:
    """Gives that share of the spoken examples a transcript, as far as there are any."""
    generator = random.Random(seed)
    spoken = [example for example in examples if example.utterance]
    heard = [example.id for example in spoken if example.id in takes]
    chosen = set(generator.sample(heard, min(len(heard), round(share * len(spoken)))))
    return [
        example.heard_as(generator.choice(takes[example.id]).asr_text or "") if example.id in chosen else example
        for example in examples
    ]


def sha256(examples: Sequence[Example]) -> str:
    return hashlib.sha256(json.dumps([[each.question, each.answer] for each in examples]).encode()).hexdigest()
