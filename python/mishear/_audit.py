"""Audits, comparisons and figures."""

from __future__ import annotations

import base64
import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import _native
from ._host import Host
from ._options import FilePath


@dataclass(frozen=True)
class Figure:
    """A chart for a paper: three inches wide, with its text as text. A notebook shows it."""

    name: str
    svg: str = field(repr=False)
    _findings: _native.Findings = field(repr=False, compare=False)

    def save(self, folder: FilePath, *, overwrite: bool = False) -> list[Path]:
        """Writes `NAME.svg` and `NAME.pdf` in the folder, and returns their paths."""
        return self._findings.save_figures(Host(), self.name, Path(folder), overwrite)

    def _repr_svg_(self) -> str:
        return self.svg


class Report:
    """Tables for people, and figures for programs. `report["name"]` is that field of the command line's JSON."""

    def __init__(self, findings: _native.Findings) -> None:
        self._findings = findings
        self._fields: dict[str, Any] = json.loads(findings.json)

    def __getitem__(self, name: str) -> Any:
        return self._fields[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def to_dict(self) -> dict[str, Any]:
        """Every field of the command line's JSON."""
        return dict(json.loads(self._findings.json))

    def to_text(self, *tables: str) -> str:
        """The tables with these names, such as `"severity"`, or else all of them."""
        return re.sub(r"\x1b\[[0-9;]*m", "", self._findings.render("text", tables))

    def to_markdown(self, *tables: str) -> str:
        """As `to_text`, in Markdown."""
        return self._findings.render("markdown", tables)

    def to_latex(self, *tables: str) -> str:
        """As `to_text`, in labelled LaTeX tables that need `booktabs`."""
        return self._findings.render("latex", tables)

    def to_html(self, *tables: str) -> str:
        """As `to_text`, in HTML."""
        return self._findings.render("html", tables)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return self.to_html()


class ReportWithFigures(Report):
    """A notebook shows its figures and its tables."""

    @property
    def figures(self) -> dict[str, Figure]:
        """Its charts, by name."""
        return {name: Figure(name, svg, self._findings) for name, svg in self._findings.figures(Host())}

    def save_figures(self, folder: FilePath, *, overwrite: bool = False) -> list[Path]:
        """Writes each figure in the folder, as SVG and as PDF, and returns the paths."""
        return self._findings.save_figures(Host(), None, Path(folder), overwrite)

    def _repr_html_(self) -> str:
        # As images, because Jupyter drops SVG elements from a notebook that it does not trust.
        images = "".join(
            f'<img alt="{html.escape(name)}" style="display:inline;margin:4px;vertical-align:top" '
            f'src="data:image/svg+xml;base64,{base64.b64encode(figure.svg.encode()).decode()}">'
            for name, figure in self.figures.items()
        )
        return f"<div>{images}</div>{self.to_html()}"


class Audit(ReportWithFigures):
    """How noisy a run is, where, and why.

    Its figures are `histogram`, `severity`, `causes`, `conditions`, `by`, `oracle`, `calibration`, and a `curve-NAME`
    for each curve.
    """

    @property
    def cer(self) -> float | None:
        """The corpus CER, or WER where words are counted: all errors over all units. None if no take is scored."""
        cer: float | None = self["corpus_cer"]
        return cer


class Comparison(ReportWithFigures):
    """Two runs, take against take, and how alike their errors are.

    Its figures are `likeness-severity`, `likeness-causes` and `likeness-edits`.
    """

    @property
    def difference(self) -> float | None:
        """The second run's corpus CER less the first's. None if no takes are paired."""
        difference: float | None = self["corpus_cer_difference"]
        return difference

    @property
    def p_value(self) -> float | None:
        """Of that difference, from a two-sided paired permutation test."""
        p_value: float | None = self["p_value"]
        return p_value
