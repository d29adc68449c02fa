"""Columns that Parquet cannot hold. One that is not spoken is kept as text, and does not refuse its table."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ._errors import InputError
from ._host import logger

if TYPE_CHECKING:
    import pyarrow as pa


def refusals() -> tuple[type[Exception], ...]:
    """What Arrow raises for values that fit no type."""
    import pyarrow as pa

    return pa.ArrowException, OverflowError, TypeError, ValueError


def is_writable(table: pa.Table) -> bool:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        pq.write_table(table.slice(0, 1), pa.MockOutputStream())
    except pa.ArrowException:
        return False
    return True


def as_text(name: str, cells: Iterable[Any], texts: list[str]) -> list[str | None]:
    """`texts` names the columns that are spoken or scored, whose values must not be guessed at."""
    # A large array would print only its ends.
    written = [None if cell is None else str(cell.tolist() if getattr(cell, "ndim", 0) else cell) for cell in cells]
    if any(name.lower() == text.lower() or text.startswith("$") and name in text for text in texts):
        raise InputError(f"the column {name!r} must hold only texts, and has other values too")
    try:
        "".join(filter(None, written)).encode()
    except UnicodeError as cause:
        raise InputError(f"the column {name!r} has half of a surrogate pair") from cause
    logger.warning("the column %r holds values that no one type can, and is kept as text", name)
    return written


def is_nan(cell: object) -> bool:
    return isinstance(cell, float) and math.isnan(cell)


def table_of(columns: Mapping[str, Any], texts: list[str]) -> pa.Table:
    import pyarrow as pa

    def array(name: str, cells: Any) -> Any:
        try:
            table = pa.table({name: cells})
            if is_writable(table):
                return table[0]
            cells = table[0].to_pylist()
        except refusals():
            if not isinstance(cells, Iterable):
                raise InputError(f"the column {name!r} is not a list") from None
            # pandas puts NaN where a string is missing.
            if any(map(is_nan, cells)):
                return array(name, [None if is_nan(cell) else cell for cell in cells])
        return pa.array(as_text(name, cells, texts), pa.string())

    return pa.table({str(name): array(str(name), cells) for name, cells in columns.items()})
