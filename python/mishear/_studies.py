"""Work that a file describes: an experiment, or an export that is to be made again."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from pathlib import Path

from . import _native
from ._audit import Report
from ._engines import Device
from ._host import Host, progress_bar
from ._options import FilePath, Names, to_json


class Experiment(Report):
    """What an experiment made, or would make. `["problems"]` lists what its results lack."""

    @property
    def out(self) -> Path:
        """The folder of its results."""
        return Path(self["out"])


class Reproduction(Report):
    """How an export that was made again differs from the first. `["differences"]` lists that."""

    @property
    def is_same(self) -> bool:
        """Whether every byte is the same."""
        return bool(self["is_same"])


def experiment(
    file: FilePath,
    *,
    db: FilePath | None = None,
    dry_run: bool = False,
    update: bool = False,
    overwrite: bool = False,
    device: Device = "auto",
    speech_device: Device | None = None,
    gpus: Sequence[int] = (),
    jobs: int | None = None,
    progress: bool = True,
) -> Experiment:
    """Makes what is missing of the runs, exports, evaluations and report that a TOML file describes.

    `db` is by default beside the file, under the same name.
    """
    machine = {"device": device, "speech_device": speech_device, "gpus": gpus, "jobs": jobs}
    options = to_json(db=db, dry_run=dry_run, update=update, overwrite=overwrite, placement=machine)
    with progress_bar(progress) as bar:
        return Experiment(_native.experiment(Host(None, {}, bar), Path(file), options))


def reproduce(
    export: FilePath,
    *,
    db: FilePath | None = None,
    out: FilePath | None = None,
    corpus: FilePath | Sequence[FilePath] | None = None,
    voice: FilePath | Sequence[FilePath] | None = None,
    asr: FilePath | None = None,
    like: FilePath | None = None,
    lexicon: FilePath | None = None,
    condition: Names | None = None,
    noise_dir: FilePath | None = None,
    impulse_dir: FilePath | None = None,
    device: Device = "auto",
    speech_device: Device | None = None,
    gpus: Sequence[int] = (),
    jobs: int | None = None,
    progress: bool = True,
) -> Reproduction:
    """Makes an export again from its provenance, in a temporary database unless `db` names one.

    The other keywords give again what the provenance only identifies, such as a voice file or an error model's file.
    """
    machine = {"device": device, "speech_device": speech_device, "gpus": gpus, "jobs": jobs}
    engines = {"voice": voice, "asr": asr, "like": like, "lexicon": lexicon}
    acoustics = {"condition": condition, "noise_dir": noise_dir, "impulse_dir": impulse_dir}
    options = to_json(out=out, corpus=corpus, **engines, **acoustics, placement=machine)
    with tempfile.TemporaryDirectory() as folder, progress_bar(progress) as bar:
        path = Path(folder, "again.db") if db is None else Path(db)
        return Reproduction(_native.reproduce(Host(None, {}, bar), path, Path(export), options))
