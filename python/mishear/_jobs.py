"""The calls that make a run."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from typing_extensions import Unpack

from . import _native, _run, _scoring, _tables
from ._callables import Recogniser
from ._columns import is_nan
from ._engines import Device, Voices, engines
from ._errors import DatabaseError, InputError
from ._host import Host, logger, progress_bar
from ._options import FilePath, Names, Reading, checked, given, to_json
from ._run import Run


def run(
    data: Any,
    *,
    db: FilePath = "mishear.db",
    name: str | None = None,
    language: str | None = None,
    voice: Voices | None = None,
    speakers: FilePath | None = None,
    speaker_column: str | None = None,
    mergers: Names | None = None,
    asr: FilePath | Recogniser | None = None,
    model: FilePath | None = None,
    asr_url: str | None = None,
    asr_key_env: str | None = None,
    beam_size: int | None = None,
    initial_prompt: str | None = None,
    timestamps: bool = True,
    alternatives: int = 0,
    tokens: bool = False,
    preset: Literal["reference", "fast"] = "reference",
    condition: Names = "clean",
    noise_dir: FilePath | None = None,
    impulse_dir: FilePath | None = None,
    draw_one: bool = False,
    accent: Literal["tw", "cn"] = "tw",
    lexicon: FilePath | None = None,
    norm: str | None = None,
    seed: int = 0,
    limit: int | None = None,
    shard: tuple[int, int] = (0, 1),
    device: Device = "auto",
    speech_device: Device | None = None,
    gpus: Sequence[int] = (),
    jobs: int | None = None,
    keep_audio: bool = True,
    update: bool = False,
    mix_backends: bool = False,
    refresh: bool = False,
    trust_engines: bool = False,
    progress: bool = True,
    **reading: Unpack[Reading],
) -> Run:
    """Speaks each text, transcribes it, and stores the scored takes as a run. The same call again resumes it.

    `data` is a list of strings, a pandas or Polars data frame, an Arrow table, a `datasets.Dataset` or a path. There
    is a take for each text in each `voice` under each `condition`, such as `"white:10"`. Whisper-base listens, unless
    `model` names another Whisper, or `asr` is a `Recogniser` or the path of a recogniser's file. With `speakers`, which
    is `"everyday"` or a population's file, each text is said by one speaker. `alternatives` keeps that many
    hypotheses of each take, and `tokens` its confidences and times. The other keywords are the options of
    `mishear run`.

    A row that fails does not raise: see `Run.failures`.
    """
    named, function, functions = engines(voice, asr)
    options = to_json(
        name=name,
        language=language,
        **named,
        speakers=speakers,
        speaker_column=speaker_column,
        mergers=mergers,
        model=model,
        asr_url=asr_url,
        asr_key_env=asr_key_env,
        beam_size=beam_size,
        initial_prompt=initial_prompt,
        timestamps=timestamps,
        alternatives=alternatives,
        tokens=tokens,
        preset=preset,
        condition=condition,
        noise_dir=noise_dir,
        impulse_dir=impulse_dir,
        draw_one=draw_one,
        accent=accent,
        lexicon=lexicon,
        norm=norm,
        seed=seed,
        limit=limit,
        shard=shard,
        placement={"device": device, "speech_device": speech_device, "gpus": gpus, "jobs": jobs},
        keep_audio=keep_audio,
        update=update,
        mix_backends=mix_backends,
        refresh=refresh,
        trust_engines=trust_engines,
    )
    source, table = _tables.source(data, "texts", checked(reading, Reading))
    with progress_bar(progress) as bar:
        name = _native.run(Host(function, functions, bar), Path(db), source, table, options)
    return finished(db, name)


def score(
    data: Any,
    hypotheses: Any = None,
    *,
    db: FilePath = "mishear.db",
    name: str | None = None,
    asr_column: str | None = None,
    language: str | None = None,
    norm: str | None = None,
    update: bool = False,
    **reading: Unpack[Reading],
) -> Run:
    """Stores pairs that you already have as a run. Loads no model.

    `data` is a table with `text` and `asr_text` columns, in any form that `run` takes, or a list of pairs. With
    `hypotheses`, it is only the references: give two lists, or the paths of two files.
    """
    how = checked(reading, Reading) | {"asr_column": asr_column}
    are_paths = [isinstance(each, (str, os.PathLike)) for each in (data, hypotheses)]
    if all(are_paths):
        how["hyp"] = hypotheses
    elif hypotheses is not None and any(are_paths):
        raise InputError("give the references and the hypotheses as two lists, or as two paths")
    elif hypotheses is not None:
        references, transcripts = _scoring.in_pairs(data, hypotheses)
        pairs = {"text": [*map(missing_as_none, references)], "asr_text": [*map(missing_as_none, transcripts)]}
        is_series = _tables.is_instance(data, "pandas", "Series")
        data = data.to_frame("text").rename_axis([None] * data.index.nlevels).assign(**pairs) if is_series else pairs
    source, table = _tables.source(data, "pairs", how)
    options = to_json(name=name, language=language, norm=norm, update=update)
    return finished(db, _native.score(Host(), Path(db), source, table, options))


def simulate(
    data: Any,
    like: Run | FilePath,
    *,
    db: FilePath | None = None,
    name: str | None = None,
    language: str | None = None,
    repeats: int = 1,
    seed: int = 0,
    cer: float | None = None,
    match: str | None = None,
    voice: Names | None = None,
    condition: Names | None = None,
    save: FilePath | None = None,
    overwrite: bool = False,
    update: bool = False,
    **reading: Unpack[Reading],
) -> Run:
    """Learns a run's errors, and draws others like them for these texts. Loads no speech model.

    `like` is a run, a run's name or a model's file. `voice` and `condition` choose the takes to learn from, and `save`
    keeps the model, in a file that `overwrite` may replace. `cer` or `match` scales the noise. The new run goes beside
    `like`, unless `db` is given.
    """
    if db is None:
        db = like.db if isinstance(like, Run) else "mishear.db"
    if isinstance(like, str) and not os.path.isfile(like):
        try:
            like = _run.open(db, like)
        except (InputError, DatabaseError) as error:
            raise InputError(f"`like=` names no file, and {error}") from None
    if not isinstance(like, Run) and (voice or condition):
        raise InputError(f"`voice=` and `condition=` are for a run, and {like} is a file")
    options = to_json(
        like=(like.db, like.name) if isinstance(like, Run) else (like, None),
        filter=given({"voice": voice, "condition": condition}),
        save=save,
        overwrite=overwrite,
        name=name,
        language=language,
        repeats=repeats,
        seed=seed,
        cer=cer,
        match=match,
        update=update,
    )
    source, table = _tables.source(data, "simulated", checked(reading, Reading))
    return finished(db, _native.simulate(Host(), Path(db), source, table, options))


def missing_as_none(cell: object) -> object:
    """pandas has NaN or NA for a missing text."""
    return None if is_nan(cell) or type(cell).__name__ == "NAType" else cell


def finished(db: FilePath, name: str) -> Run:
    made = _run.open(db, name)
    if made.failed:
        total = made.scored + made.failed + made.pending
        logger.warning("%d of the %d takes of the run %r failed; its failures() says why", made.failed, total, name)
    return made
