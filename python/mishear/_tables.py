"""Tables in and out. One in memory reaches Rust as a Parquet file's bytes, which the run stores to keep its types."""

from __future__ import annotations

import hashlib
import os
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ._columns import is_writable, table_of
from ._errors import InputError
from ._frames import INDEX, from_pandas, without_versions
from ._options import given, to_json

if TYPE_CHECKING:
    import pyarrow as pa


def source(data: Any, kind: str, reading: Mapping[str, Any]) -> tuple[str, bytes | None]:
    """What Rust is to read, and the table's bytes unless it is in files. `kind` begins the table's name."""
    paths, reading = [data] if isinstance(data, (str, os.PathLike)) else data, given(reading)
    if isinstance(data, str) or isinstance(paths, list) and paths and all(isinstance(p, os.PathLike) for p in paths):
        return to_json(paths=paths, reading=reading), None
    named = reading.get("text_column") or "text"
    texts = [*([named] if isinstance(named, str) else named), reading.get("asr_column") or "asr_text"]
    name, table = to_parquet(data, kind, texts)
    return to_json(paths=[name], reading=reading), table


def to_parquet(data: Any, kind: str, texts: list[str]) -> tuple[str, bytes]:
    """A name for the table, which `kind` begins, and its bytes. `texts` names the columns that are spoken or scored."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        table, file = with_plain_strings(to_arrow(data, texts)), pa.BufferOutputStream()
        if table.num_rows == 0:
            raise InputError("the table has no rows")
        if not is_writable(table):
            columns = dict(zip(table.column_names, table.columns, strict=True))
            table = table_of(columns, texts).replace_schema_metadata(table.schema.metadata)
        pq.write_table(table.replace_schema_metadata(metadata_of(table)), file)
    except (pa.ArrowException, UnicodeError, OverflowError) as cause:
        raise InputError(f"the table cannot be read: {'; '.join(map(str, cause.args))}") from cause
    return f"{kind}-{fingerprint(table)}.parquet", file.getvalue().to_pybytes()


def is_instance(data: object, module: str, name: str) -> bool:
    """Without importing a library that the user has not."""
    return isinstance(data, getattr(sys.modules.get(module), name, ()))


def to_arrow(data: Any, texts: list[str]) -> pa.Table:
    import pyarrow as pa

    if is_instance(data, "pandas", "DataFrame"):
        return from_pandas(data, texts)
    if is_instance(data, "pandas", "Series"):
        return from_pandas(data.to_frame("text").rename_axis([None] * data.index.nlevels), texts)
    if is_instance(data, "datasets", "Dataset"):
        return of_dataset(data, texts)
    if is_instance(data, "datasets", "DatasetDict"):
        raise InputError(f"choose one split of the data set: {', '.join(data)}")
    if hasattr(data, "__arrow_c_stream__"):
        stream = pa.chunked_array(data)
        return pa.Table.from_struct_array(stream) if pa.types.is_struct(stream.type) else pa.table({"text": stream})
    if isinstance(data, pa.Array):
        return pa.table({"text": data})
    if isinstance(data, Mapping):
        if any(isinstance(column, str) for column in data.values()):
            raise InputError("a dictionary must have a list for each column; put a single row in a list")
        return table_of(data, texts)
    if isinstance(data, Iterable) and not isinstance(data, (bytes, set, frozenset)):
        return of_rows(list(data), texts)
    raise InputError(f"give a path, a list, a data frame, an Arrow table or a Dataset, not a {type(data).__name__}")


def of_dataset(dataset: Any, texts: list[str]) -> pa.Table:
    """As it shows itself: its own table knows nothing of `shuffle`, `select`, `filter` and `with_transform`."""
    if dataset.format["type"] == "custom":
        return table_of(dataset[:], texts)
    return dataset.with_format("arrow")[:]


def of_rows(rows: list[Any], texts: list[str]) -> pa.Table:
    """Each is a text, a mapping of cells, or a text and its transcript."""
    import pyarrow as pa

    if all(isinstance(row, Mapping) for row in rows):
        names = dict.fromkeys(key for row in rows for key in row)
        return table_of({name: [row.get(name) for row in rows] for name in names}, texts)
    if all(isinstance(row, (tuple, list)) and len(row) == 2 for row in rows):
        return table_of({"text": [row[0] for row in rows], "asr_text": [row[1] for row in rows]}, ["text", "asr_text"])
    for number, row in enumerate(rows, 1):
        if not isinstance(row, str) and row is not None:
            raise InputError(f"row {number} is {row!r:.80}; give only strings, only dictionaries or only pairs")
    return pa.table({"text": pa.array(rows, pa.string())})


def with_plain_strings(table: pa.Table) -> pa.Table:
    """Polars keeps strings as views, which not every version of Parquet's writer takes."""

    for index, (field, column) in enumerate(zip(table.schema, table.columns, strict=True)):
        plain = without_views(field.type)
        if plain != field.type:
            table = table.set_column(index, field.with_type(plain), column.cast(plain))
    return table


def without_views(kind: pa.DataType) -> pa.DataType:
    import pyarrow as pa

    if pa.types.is_dictionary(kind):
        return pa.dictionary(kind.index_type, without_views(kind.value_type), kind.ordered)
    if pa.types.is_large_list(kind):
        return pa.large_list(kind.value_field.with_type(without_views(kind.value_type)))
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(without_views(field.type)) for field in kind])
    return {"string_view": pa.large_string(), "binary_view": pa.large_binary()}.get(str(kind), kind)


def metadata_of(table: pa.Table) -> dict[bytes, bytes]:
    metadata = table.schema.metadata or {}
    return {key: without_versions(value) if key == b"pandas" else value for key, value in metadata.items()}


def fingerprint(table: pa.Table) -> str:
    """Of the column names and the texts, so that the same table gets the same name in any library."""
    import pyarrow as pa

    table = table.drop_columns([name for name in table.column_names if name.startswith(INDEX)])
    digest = hashlib.sha256(repr((table.column_names, table.num_rows)).encode())
    for column in table.columns:
        if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
            digest.update("\0".join(column.fill_null("").to_pylist()).encode())
    return digest.hexdigest()[:8]
