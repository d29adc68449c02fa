"""What Parquet forgets of a frame. It is noted in pandas's own record of each column, and `to_pandas` restores it."""

from __future__ import annotations

import ast
import json
from typing import TYPE_CHECKING, Any

from ._columns import refusals

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

KEY = "mishear"
# The note of an index whose labels have no one type, and are stored as Python writes them.
LITERALS = {"literals": True}


def as_literals(level: pd.Index) -> list[str] | None:
    """`None` if a label could not be read back."""
    written = [repr(label) for label in level]
    try:
        return written if list(map(ast.literal_eval, written)) == list(level) else None
    except (ValueError, SyntaxError):
        return None


def of_categories(kind: Any) -> dict[str, Any] | None:
    """Parquet's readers restore only categories that are strings."""
    import pandas as pd
    import pyarrow as pa

    if not isinstance(kind, pd.CategoricalDtype) or kind.categories.dtype.kind not in "iufbM":
        return None
    try:
        return {"categories": pa.array(kind.categories).cast(pa.string()).to_pylist(), "ordered": kind.ordered}
    except refusals():
        return None


def add(table: pa.Table, notes: dict[str, Any]) -> pa.Table:
    recorded = table.schema.pandas_metadata
    for column in recorded["columns"]:
        if note := notes.get(column["field_name"]):
            column[KEY] = note
    return table.replace_schema_metadata({"pandas": json.dumps(recorded)})


def restore(cells: pd.Series, kind: pa.DataType, note: dict[str, Any]) -> Any:
    import pandas as pd
    import pyarrow as pa

    if note == LITERALS:
        return cells.astype(object).map(ast.literal_eval)
    values = kind.value_type if pa.types.is_dictionary(kind) else kind
    categories = pa.array(note["categories"], pa.string()).cast(values).to_pandas()
    return pd.Categorical(cells, categories, note["ordered"])
