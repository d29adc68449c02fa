"""pandas data frames in and out, each row with its index."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from . import _notes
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
    levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    notes = {str(name): _notes.of_categories(kind) for name, kind in frame.dtypes.items()}
    if not all(comes_back(level) and is_storable(level) for level in levels):
        for place, level in enumerate(levels):
            if level.name is not None and level.name not in frame.columns:
                frame[level.name] = level
            levels[place], notes[f"{INDEX}{place}__"] = storable(level)
        frame.index = nameless(levels)
    is_named = any(name is not None for name in frame.index.names)
    keeps_index = is_named or not frame.index.equals(pd.RangeIndex(len(frame)))
    if (table := convert(frame, keeps_index)) is None:
        for name in [name for name in frame.columns if convert(frame[[name]]) is None]:
            column = frame[name]
            cells = as_text(str(name), column.astype(object).where(column.notna(), None), texts)
            if isinstance(column.dtype, pd.CategoricalDtype):
                cells = pd.Categorical(cells, dict.fromkeys(map(str, column.cat.categories)), column.cat.ordered)
            frame[name] = cells
        table = pa.Table.from_pandas(frame, preserve_index=keeps_index)
    return _notes.add(table, notes)


def convert(frame: pd.DataFrame, keeps_index: bool = False) -> pa.Table | None:
    import pyarrow as pa

    try:
        table = pa.Table.from_pandas(frame, preserve_index=keeps_index)
    except refusals():
        return None
    return table if is_writable(table) else None


def is_storable(level: pd.Index) -> bool:
    """Tuples would come back as lists."""
    return level.inferred_type != "mixed" and convert(level.to_frame(index=False, name="level")) is not None


def storable(level: pd.Index) -> tuple[Any, dict[str, Any] | None]:
    """A level of an index in a form that Parquet holds, and the note that restores it."""
    if not is_storable(level) and hasattr(level, "categories"):
        level = level.astype(level.categories.dtype)
    if is_storable(level):
        return level, None
    if (literals := _notes.as_literals(level)) is None:
        raise InputError("the frame's index holds values that cannot be stored; call `reset_index()` on it")
    return literals, _notes.LITERALS


def nameless(levels: list[Any]) -> pd.Index:
    import pandas as pd

    index = pd.MultiIndex.from_arrays(levels) if len(levels) > 1 else pd.Index(levels[0], tupleize_cols=False)
    return index.set_names([None] * len(levels))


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
    for column in recorded.get("columns", []):
        if _notes.KEY in column and (name := column["field_name"]) in frame:
            frame[name] = _notes.restore(frame[name], table[name].type, column[_notes.KEY])
    # Nameless, since a named level is also a column, and pandas refuses to group or join by a name that is both.
    frame.index = nameless([frame[name] for name in levels] or [frame["position"].astype("int64") - 1])
    return frame.drop(columns=[name for name in levels if name.startswith(INDEX)])
