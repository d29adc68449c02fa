"""Turns clean Traditional Chinese text into what a speech recogniser would have heard, and measures the damage.

>>> import mishear
>>> mishear.cer("前面是飲料店", "前面是飲料電")
0.16666666666666666
"""

from . import _native
from ._audit import Audit, Comparison, Figure
from ._calibration import Calibration, calibrate
from ._callables import Recogniser, Voice
from ._errors import ConflictError, DatabaseError, EngineError, Error, FileError, InputError
from ._evaluation import Chat, Evaluation, ModelComparison, Summary
from ._jobs import run, score, simulate
from ._run import Run, open, runs
from ._scoring import Alignment, Step, align, cer, wer
from ._studies import Experiment, Reproduction, experiment, reproduce
from ._take import Take

__version__: str = _native.VERSION

__all__ = [
    "Alignment",
    "Audit",
    "Calibration",
    "Chat",
    "Comparison",
    "ConflictError",
    "DatabaseError",
    "EngineError",
    "Error",
    "Evaluation",
    "Experiment",
    "Figure",
    "FileError",
    "InputError",
    "ModelComparison",
    "Recogniser",
    "Reproduction",
    "Run",
    "Step",
    "Summary",
    "Take",
    "Voice",
    "align",
    "calibrate",
    "cer",
    "experiment",
    "open",
    "reproduce",
    "run",
    "runs",
    "score",
    "simulate",
    "wer",
]
