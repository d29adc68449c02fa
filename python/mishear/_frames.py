"""pandas data frames in and out, each row with its index."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from ._columns import as_text, is_writable, refusals
from ._errors import InputError

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

# How Arrow begins the name of a column that holds a nameless index.
INDEX = "__index_level_"


def from_pandas(frame: pd.DataFrame, texts: list[str]) -> pa.Table:
    """`texts` names the columns that are spoken."""
    import pandas as pd
    import pyarrow as pa

    if frame.columns.has_duplicates:
        raise InputError(f"two columns are named {frame.columns[frame.columns.duplicated()][0]!r}; rename one")
    frame = frame.copy(deep=False)
    if not all(comes_back(frame.index.get_level_values(level)) for level in range(frame.index.nlevels)):
        for level, name in enumerate(frame.index.names):
            if name is not None and name not in frame.columns:
                frame[name] = frame.index.get_level_values(level)
        frame.index = frame.index.set_names([None] * frame.index.nlevels)
    keeps_index = any(name is not None for name in frame.index.names) or not frame.index.equals(
        pd.RangeIndex(len(frame))
    )

    def convert(frame: pd.DataFrame, keeps_index: bool) -> pa.Table | None:
        try:
            table = pa.Table.from_pandas(frame, preserve_index=keeps_index)
        except refusals():
            return None
        return table if is_writable(table) else None

    if (table := convert(frame, keeps_index)) is not None:
        return table
    for name in [name for name in frame.columns if convert(frame[[name]], False) is None]:
        column = frame[name]
        cells = as_text(str(name), column.astype(object).where(column.notna(), None), texts)
        if isinstance(column.dtype, pd.CategoricalDtype):
            cells = pd.Categorical(cells, dict.fromkeys(map(str, column.cat.categories)), column.cat.ordered)
        frame[name] = cells
    if (table := convert(frame, keeps_index)) is None:
        raise InputError("the frame's index holds values that cannot be stored; call `reset_index()` on it")
    return table


def comes_back(level: pd.Index) -> bool:
    """Whether an export has this level of an index unchanged. It has its own fields for ids and texts."""
    name = "".join(c for c in str(level.name).lower() if c.isalnum())
    if level.name == "id" and level.is_unique:
        is_plain = level.inferred_type == "string" and all(
            isinstance(id, str) and id and id == id.strip() for id in level
        )
        return is_plain or level.dtype.kind in "iu" and not level.hasnans
    return name not in ("id", "text", "asrtext")


def without_versions(metadata: bytes) -> bytes:
    """pandas names its version, which would make the same table differ after an upgrade."""
    kept = {key: value for key, value in json.loads(metadata).items() if key not in ("creator", "pandas_version")}
    return json.dumps(kept).encode()


def to_pandas(table: pa.Table) -> pd.DataFrame:
    """Each take gets its row's index: the frame's own, or else its place from 0."""
    import pandas as pd
    import pyarrow as pa

    recorded: dict[str, Any] = table.schema.pandas_metadata or {}
    levels = recorded.get("index_columns", [])
    if recorded:
        columns = [column | {"name": column["field_name"]} for column in recorded["columns"]]
        table = table.replace_schema_metadata(
            {"pandas": json.dumps(recorded | {"index_columns": [], "columns": columns})}
        )
    frame = table.to_pandas()
    # pandas would turn whole numbers into floats where one is missing. They get its nullable types.
    for name, column in zip(table.column_names, table.columns, strict=True):
        if column.null_count and (pa.types.is_integer(column.type) or pa.types.is_boolean(column.type)):
            nullable = str(column.type).replace("uint", "UInt").replace("int", "Int").replace("bool", "boolean")
            frame[name] = pd.array(column.to_pylist(), dtype=nullable)
    arrays = [frame[name] for name in levels] or [frame["position"].astype("int64") - 1]
    # Nameless, since a named level is also a column, and pandas refuses to group or join by a name that is both.
    index = pd.MultiIndex.from_arrays(arrays) if len(arrays) > 1 else pd.Index(arrays[0])
    frame.index = index.set_names([None] * len(arrays))
    return frame.drop(columns=[name for name in levels if name.startswith(INDEX)])
