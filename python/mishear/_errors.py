"""The exceptions, and the library's messages in this package's terms."""

import re


class Error(Exception):
    """Anything that mishear raises."""

    __module__ = "mishear"


class InputError(Error, ValueError):
    """A table, name or option cannot be used as given."""

    __module__ = "mishear"


class ConflictError(Error):
    """The request disagrees with what is stored, or with another process."""

    __module__ = "mishear"


class EngineError(Error):
    """A model or service cannot be used, or a run stopped early. What the run had made is saved."""

    __module__ = "mishear"


class DatabaseError(Error):
    """The database is missing, or cannot be read or written."""

    __module__ = "mishear"


class FileError(Error, OSError):
    """Another file cannot be read or written."""

    __module__ = "mishear"


# The library names its options as in `Job::update`. Most are the keyword of the same name, and these are the others.
KEYWORDS = {
    "CompareOptions::conditions": "condition=",
    "CompareOptions::voices": "voice=",
    "Database::open": "db=",
    "Device::Cpu": 'device="cpu"',
    "Device::Gpu": 'device="gpu"',
    "ErrorUnit::Char": 'unit="char"',
    "ErrorUnit::Mixed": 'unit="mixed"',
    "ExportOptions::profile": "match=",
    "ExportOptions::split = SET": "split=",
    "Filter::columns": "where=",
    "Filter::conditions": "condition=",
    "Filter::voices": "voice=",
    "Job::keep_audio = false": "keep_audio=False",
    "Job::run": "mishear.run",
    "ReadOptions::audio_column = none": 'audio_column="none"',
    "ReadOptions::columns = id,text": 'columns=["id", "text"]',
    "ReadOptions::format": "input_format=",
    "ReadOptions::format = kaldi": 'input_format="kaldi"',
    "ReadOptions::format = trn": 'input_format="trn"',
    "ReadOptions::format = txt": 'input_format="txt"',
    "ReadOptions::hypotheses": "hypotheses=",
    "ReadOptions::quoted = false": "quoted=False",
    "ReadOptions::quoted = true": "quoted=True",
    "ReadOptions::text_columns": "text_column=",
    "SimulateOptions::profile": "match=",
    "SpeechDevice::Cpu": 'speech_device="cpu"',
    "overwrite = true": "overwrite=True",
}
OPTION = re.compile(r"`([A-Z]\w+::(\w+)(?: = [\w,]+)?|overwrite = true)`")


def without_passwords(message: str) -> str:
    """For a URL that a message repeats."""
    return re.sub(r"(://[^\s/:@]*:)\S*@", r"\1[secret]@", message)


def with_keywords(message: str) -> str:
    return OPTION.sub(lambda found: f"`{KEYWORDS.get(found[1], f'{found[2]}=')}`", without_passwords(message))


def make(name: str, message: str) -> Error:
    """Called from Rust, with the name of one of these classes."""
    kind: type[Error] = globals()[name]
    return kind(with_keywords(message))
