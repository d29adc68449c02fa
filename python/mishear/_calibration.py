"""Fitting a population of speakers to recordings."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from typing_extensions import Unpack

from . import _native, _tables
from ._audit import Report
from ._callables import Recogniser
from ._engines import Device, Voices, engines
from ._host import Host, progress_bar
from ._options import FilePath, Reading, checked, to_json


class Calibration(Report):
    """How like the recordings a population's errors were, on the speakers that were held out."""

    @property
    def is_near(self) -> bool:
        """False if the error rate, the severities or the causes are far from the recordings', and not by chance."""
        return bool(self["is_near"])


def calibrate(
    data: Any,
    out: FilePath,
    *,
    db: FilePath | None = None,
    budget: int | None = None,
    speaker_column: str | None = None,
    asr_column: str | None = None,
    language: str | None = None,
    voice: Voices | None = None,
    asr: FilePath | Recogniser | None = None,
    model: FilePath | None = None,
    asr_url: str | None = None,
    asr_key_env: str | None = None,
    beam_size: int | None = None,
    initial_prompt: str | None = None,
    timestamps: bool = True,
    accent: Literal["tw", "cn"] = "tw",
    lexicon: FilePath | None = None,
    seed: int = 0,
    device: Device = "auto",
    speech_device: Device | None = None,
    gpus: Sequence[int] = (),
    jobs: int | None = None,
    trust_engines: bool = False,
    overwrite: bool = False,
    progress: bool = True,
    **reading: Unpack[Reading],
) -> Calibration:
    """Fits a population to recordings, and writes its file for `run(speakers=out)`. The same call again resumes.

    `data` has texts with their recordings, or else with what your recogniser heard people say, in any form that `run`
    takes. It makes at most `budget` takes, in `db`, which is by default beside `out`. The other keywords are those of
    `run`. A voice that is a function is not in the file, so give it to `run` again.
    """
    named, function, functions = engines(voice, asr)
    service: dict[str, Any] = {"model": model, "asr_url": asr_url, "asr_key_env": asr_key_env}
    service |= {"beam_size": beam_size, "initial_prompt": initial_prompt, "timestamps": timestamps}
    speech = {"language": language, "accent": accent, "lexicon": lexicon, "preset": "reference"}
    machine = {"device": device, "speech_device": speech_device, "gpus": gpus, "jobs": jobs}
    own = {"out": out, "overwrite": overwrite, "budget": budget, "speaker_column": speaker_column}
    options = to_json(**named, **service, **speech, **own, placement=machine, seed=seed, trust_engines=trust_engines)
    source, table = _tables.source(data, "recordings", checked(reading, Reading) | {"asr_column": asr_column})
    path = Path(out).with_suffix(".calibration.db") if db is None else Path(db)
    with progress_bar(progress) as bar:
        return Calibration(_native.calibrate(Host(function, functions, bar), path, source, table, options))
