"""The stages in order, and the predictions at their end."""

from __future__ import annotations

import hashlib
import json
import logging
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from accelerate import PartialState

from .._errors import InputError
from .._options import FilePath
from .._run import Run
from .._take import Take
from . import _examples, _model
from ._examples import Example
from ._settings import CURRICULUM, Settings
from ._stage import Stage

logger = logging.getLogger("mishear")

TEST_SETS = ["val", "test", "cross_domain", "ambiguity"]


def train(
    data: FilePath,
    model: str,
    out: FilePath,
    settings: Settings | None = None,
    *,
    asr: Run | None = None,
    predict: Sequence[Run] = (),
) -> dict[str, dict[str, Any]]:
    """Trains each stage from the one before, and returns their records by name. The same call resumes.

    `data` is the folder that `mishear cor generate` wrote, and `model` a hub name or a folder. Each stage's adapter and
    record go to `out/STAGE`. `asr` is a run of `train.jsonl`, whose transcripts are mixed in. Each run in `predict` is
    answered in `out/predictions/RUN.jsonl`, for `mishear cor eval`.
    """
    _model.join_processes()
    data, out, settings = Path(data), Path(out), settings or Settings()
    settings = replace(settings, four_bit=_model.has_gpu() if settings.four_bit is None else settings.four_bit)
    if settings.accumulate % PartialState().num_processes:
        raise InputError(f"accumulate must be a multiple of the {PartialState().num_processes} devices")
    # All that can be refused is refused before the hours of training.
    tokenizer = _model.load_tokenizer(model)
    stages = list(plan(data, model, out, settings, asr, tokenizer))
    records = [stage.stored() for stage in stages]
    # An adapter fits only the weights that it was begun on, whatever the hub has since.
    begun_on = (record["model_revision"] for record in records if record and record.get("model_revision"))
    commit = next(begun_on, None) or _model.revision(model)
    tests = {run.name: questions_of(run, data) for run in predict}
    PartialState().wait_for_everyone()

    finished, adapter = {}, None
    for stage, record in zip(stages, records, strict=True):
        if record is None or "results" not in record:
            logger.info("%s: training on %d examples", stage.name, len(stage.examples))
            record = stage.train(_model.load(model, commit, adapter, settings), commit, tokenizer, settings, record)
        else:
            logger.info("%s: finished already", stage.name)
        finished[stage.name], adapter = record, stage.folder
    if tests:
        trained = _model.load(model, commit, adapter, settings)
        for name, questions in tests.items():
            write_predictions(trained, tokenizer, questions, out / "predictions" / f"{name.replace('/', '-')}.jsonl")
    return finished


def plan(data: Path, model: str, out: Path, settings: Settings, asr: Run | None, tokenizer: Any) -> Iterator[Stage]:
    takes, previous = {}, None
    if asr is not None:
        takes = _examples.transcripts(asr, _examples.read(data, settings.stages[-1], "train"), "the training examples")
    for name in settings.stages:
        clean = _examples.read(data, name, "train")
        mixed = _examples.mix(clean, takes, settings.asr_share, settings.seed)
        lengths = [_model.count_tokens(tokenizer, example) for example in mixed]
        fits = [length <= settings.max_tokens for length in lengths]
        examples = [example for example, fit in zip(mixed, fits, strict=True) if fit]
        if len(examples) < len(mixed):
            message = (
                f"{name}: {len(mixed) - len(examples)} of {len(mixed)} examples are longer than max_tokens, "
                f"{settings.max_tokens}, and are left out; the longest has {max(lengths)} tokens"
            )
            if not examples:
                raise InputError(message)
            logger.warning("%s", message)
        misheard = sum(fit and a is not b for a, b, fit in zip(clean, mixed, fits, strict=True))
        if misheard:
            logger.info("%s: %d of %d examples have a transcript", name, misheard, len(examples))
        stage = {
            "stage": name,
            "model": model,
            "previous_stage_sha256": previous,
            "settings": settings.of_stage(name),
            "data_sha256": _examples.sha256(examples),
            "examples": len(examples),
            "transcripts": {"run": asr.name, "simulated": is_simulated(asr), "examples": misheard} if asr else None,
            "too_long": [example.id for example, fit in zip(mixed, fits, strict=True) if not fit],
        }
        previous = hashlib.sha256(json.dumps(stage).encode()).hexdigest()
        validation = _examples.read(data, name, "val")
        validation = random.Random(settings.seed).sample(validation, min(settings.validate_of(name), len(validation)))
        yield Stage(name, out / name, examples, validation, stage)


def is_simulated(run: Run) -> bool:
    return bool(run.provenance["settings"].get("source") == "simulated")


def questions_of(run: Run, data: Path) -> list[tuple[Take, Example]]:
    examples = {each.id: each for split in TEST_SETS for each in _examples.read(data, CURRICULUM[-1], split)}
    takes = _examples.transcripts(run, list(examples.values()), f"the validation and test examples in {data}")
    return [(take, examples[id]) for id, own in takes.items() for take in own]


def write_predictions(model: Any, tokenizer: Any, questions: list[tuple[Take, Example]], path: Path) -> None:
    both = [each for take, example in questions for each in (example, example.heard_as(take.asr_text or ""))]
    most_tokens = max(len(tokenizer.encode(example.answer)) for example in both) * 5 // 4 + 16
    answers = _model.answer(model, tokenizer, both, most_tokens)
    if cut := sum(not is_finished for _, is_finished in answers):
        logger.warning("%s: %d of %d answers were cut off at %d tokens", path, cut, len(answers), most_tokens)
    rows = (
        {"id": take.id, "voice": take.voice, "condition": take.condition, "clean_prediction": clean, "prediction": asr}
        for (take, _), (clean, _), (asr, _) in zip(questions, answers[::2], answers[1::2], strict=True)
    )
    if PartialState().is_main_process:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
        logger.info("wrote %s", path)
