"""A stored run, and what can be asked of it."""

from __future__ import annotations

import dataclasses
import json
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from typing_extensions import Unpack

from . import _frames, _native
from ._audit import Audit, Comparison
from ._errors import InputError
from ._evaluation import Chat, Evaluation, chat_options, predictions_file
from ._host import Host
from ._options import FilePath, Filter, Names, Questions, Selection, Unit, checked, to_json, with_filter
from ._take import Take

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa


@dataclass(frozen=True)
class Run:
    """A run in a database. Its counts are as they were when it was opened, and its methods read the database afresh."""

    name: str
    db: Path
    scored: int
    """The takes that have a transcript."""
    failed: int
    pending: int
    """The takes that are still to make."""
    cer: float | None
    """The corpus CER, or WER in a language that counts words: all errors over all units."""
    misspoken: int
    """The scored takes that the voice is known to have spoken badly. They are not in the CER."""
    provenance: dict[str, Any] = field(repr=False, compare=False)
    """The record of how it was made."""
    _is_named: bool = field(default=True, repr=False, compare=False)

    def takes(self, limit: int | None = None, **filter: Unpack[Filter]) -> list[Take]:
        """In corpus order. Failed and unfinished takes are among them, unless the filter tests a score."""
        return self._takes(filter=checked(filter, Filter), only_failed=False, limit=limit)

    def failures(self) -> list[Take]:
        """The takes that failed, each with the reason."""
        return self._takes(filter={}, only_failed=True)

    def _takes(self, **options: object) -> list[Take]:
        takes = map(json.loads, _native.takes(Host(), self.db, self.name, to_json(**options)))
        return [Take(**take | {"audio": take["audio"] and Path(take["audio"])}) for take in takes]

    def audit(
        self,
        *,
        by: Names | None = None,
        against: str | None = None,
        figures: FilePath | None = None,
        html: FilePath | None = None,
        overwrite: bool = False,
        embed_audio: bool = False,
        evaluations: Sequence[Evaluation] = (),
        top: int = 10,
        seed: int = 0,
        norm: str | None = None,
        thresholds: tuple[float, float, float] | None = None,
        unit: Unit = "auto",
        **filter: Unpack[Filter],
    ) -> Audit:
        """How noisy the run is, where, and why.

        `by` breaks it down by `voice`, `condition` or any of your columns. `against` sets its severities beside
        `cor-main` or `cor-cross`. `figures` names a folder for the charts, and `html` a page with every take.
        That page also shows any `evaluations`. `condition`, `voice` and the other filters choose the takes.
        """
        options = to_json(
            by=by,
            against=against,
            html=html,
            overwrite=overwrite,
            filter=checked(filter, Filter),
            embed_audio=embed_audio,
            top=top,
            seed=seed,
            norm=norm,
            thresholds=thresholds,
            unit=unit,
        )
        audit = Audit(_native.audit(Host(), self.db, self.name, options, [each._findings for each in evaluations]))
        if figures is not None:
            audit.save_figures(figures, overwrite=overwrite)
        return audit

    def compare(
        self,
        other: Run | str,
        *,
        voice: str | tuple[str, str] | None = None,
        condition: str | tuple[str, str] | None = None,
        unpaired: bool = False,
        top: int = 5,
        seed: int = 0,
        norm: str | None = None,
        thresholds: tuple[float, float, float] | None = None,
        unit: Unit = "auto",
    ) -> Comparison:
        """Pairs its takes with those of another run in the same database. Differences are the other's less its own.

        `voice` and `condition` choose one for both runs, or one for each.
        """
        if isinstance(other, Run) and other.db != self.db:
            raise InputError(f"{other.name!r} is in {other.db}, and not in {self.db}; `mishear merge` joins databases")
        options = to_json(
            voice=(voice, voice) if isinstance(voice, str) else voice,
            condition=(condition, condition) if isinstance(condition, str) else condition,
            unpaired=unpaired,
            top=top,
            seed=seed,
            norm=norm,
            thresholds=thresholds,
            unit=unit,
        )
        second = other.name if isinstance(other, Run) else other
        return Comparison(_native.compare(Host(), self.db, self.name, second, options))

    def evaluate(
        self,
        label_column: str,
        model: Any,
        *,
        name: str | None = None,
        clean: Any = None,
        control: Any = None,
        **questions: Unpack[Questions],
    ) -> Evaluation:
        """How much accuracy the noise costs a model, on the task whose right answers are in `label_column`.

        `model` is a `Chat` to ask, or its predictions: a path, a table with `id`, `prediction` and perhaps
        `clean_prediction`, or a dictionary with an answer for each id. `clean` and `control` are its predictions on
        those texts, where they are apart. `name` is what the report calls a table.

        A model that corrects transcripts is scored with `metric="cer"`, and the column of clean text as its labels.
        """
        arguments = Host(), self.db, self.name, question_options(label_column, questions)
        if not isinstance(model, Chat):
            files = [predictions_file(each, name) for each in (model, clean, control)]
            evaluation = Evaluation(_native.score_predictions(*arguments, files))
        elif clean is None and control is None:
            evaluation = Evaluation(_native.ask(*arguments, chat_options(model)))
        else:
            raise InputError("`clean=` and `control=` are predictions; to ask for a control, pass it to the Chat")
        if evaluation["failed"]:
            Host().log(True, f"{evaluation['failed']} of the questions have no reply, and are in no figure")
        return evaluation

    def count_requests(self, label_column: str, model: Chat, **questions: Unpack[Questions]) -> dict[str, Any]:
        """What `evaluate` would send: the number of `requests`, their `characters`, and the `first_prompt`."""
        options = question_options(label_column, questions)
        return dict(json.loads(_native.count_requests(Host(), self.db, self.name, options, chat_options(model))))

    def export(
        self,
        out: FilePath,
        *,
        format: str | None = None,
        replace: bool = False,
        overwrite: bool = False,
        allow_partial: bool = False,
        keep_failed: bool = False,
        utf8: bool = False,
        spreadsheet: bool = False,
        exact: bool = False,
        split: str | None = None,
        lost_spans: Literal["keep", "drop", "mark"] = "keep",
        **selection: Unpack[Selection],
    ) -> int:
        """Writes the takes for other tools, with their provenance beside them, and returns their number.

        The format is the one that `out` ends in, unless it is named. `replace` writes the corpus's own rows and
        columns, with transcripts in place of its texts.
        """
        if not self._is_named and self.provenance["settings"].get("source") == "simulated":
            raise InputError(f"the newest run, {self.name!r}, is simulated; to export it, open it with `name=`")
        chosen = with_filter(selection, Selection)
        if chosen.pop("traditional", False) and chosen.setdefault("script", "traditional") != "traditional":
            raise InputError("`traditional=True` cannot go with another `script=`")
        options = to_json(
            out=out,
            format=format,
            replace=replace,
            overwrite=overwrite,
            allow_partial=allow_partial,
            utf8=utf8,
            spreadsheet=spreadsheet,
            exact=exact,
            keep_failed=keep_failed,
            split=split,
            lost_spans=lost_spans,
            **chosen,
        )
        return _native.export(Host(), self.db, self.name, options)

    def to_arrow(self, **selection: Unpack[Selection]) -> pa.Table:
        """A row for each take, with your own columns. A failed or unfinished one has no transcript and no score."""
        import pyarrow.parquet as pq

        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "takes.parquet")
            self.export(path, keep_failed=True, **selection)
            with pq.ParquetFile(path) as file:
                return file.read()

    def to_pandas(self, **selection: Unpack[Selection]) -> pd.DataFrame:
        """As `to_arrow`, as a pandas data frame. Each take has its row's index."""
        return _frames.to_pandas(self.to_arrow(**selection))

    def remove(self) -> None:
        """Deletes the run, with its texts, its stored replies, and the audio that no other run uses."""
        _native.remove(Host(), self.db, self.name)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Lets `polars.DataFrame(run)` and DuckDB read it."""
        return self.to_arrow().__arrow_c_stream__(requested_schema)


def question_options(label_column: str, questions: Questions) -> str:
    options = with_filter(questions, Questions)
    by = options.pop("by", ())
    return to_json(label_column=label_column, by=(by if isinstance(by, str) else ",".join(by)) or None, **options)


def runs(db: FilePath = "mishear.db") -> list[Run]:
    """The runs in a database, oldest first."""
    path = Path(db).resolve()
    return [Run(db=path, **run) for run in json.loads(_native.runs(Host(), path))]


def open(db: FilePath = "mishear.db", name: str | None = None) -> Run:
    """The run of this name in a database, or else its newest. It may have been made on the command line."""
    stored = runs(db)
    for run in reversed(stored):
        if name in (None, run.name):
            return dataclasses.replace(run, _is_named=name is not None)
    raise InputError(
        f"{db} has no run {name!r}, only {[run.name for run in stored]}" if stored else f"{db} has no runs"
    )
