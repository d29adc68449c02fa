"""The exceptions."""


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


def make(name: str, message: str) -> Error:
    """Called from Rust, with the name of one of these classes."""
    kind: type[Error] = globals()[name]
    return kind(message)
