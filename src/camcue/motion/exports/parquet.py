"""Rows as Parquet, a group at a time."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from camcue.motion.exports.records import FIELDS, Record, Row, as_text
from camcue.motion.vocabulary import AXES, OPPOSITE, PRIMITIVES

_TYPES = {
    "shot": pa.int64(),
    "start": pa.float64(),
    "end": pa.float64(),
    "labels": pa.list_(pa.string()),
    "scores": pa.struct(dict.fromkeys(PRIMITIVES, pa.float64())),
    "rates": pa.struct(dict.fromkeys(AXES, pa.float64())),
    "speeds": pa.struct(dict.fromkeys(sorted(OPPOSITE), pa.string())),  # `datasets` cannot read a map
    "shake": pa.float64(),
    "format": pa.int64(),
}
SCHEMA = pa.schema({name: _TYPES.get(name, pa.string()) for name in FIELDS})

_BATCH_ROWS = 1_000  # held as Python objects, at some 3 kB each
_GROUP_BATCHES = 20


def write_parquet(records: Iterable[Record], file: Path, columns: Iterable[Mapping[str, Any]]) -> None:
    schema = pa.schema([*SCHEMA, *_column_types(columns).items()])
    rows = (row for record in records for row in record.rows())
    batches = (to_batch(batch, schema) for batch in _batched(rows, _BATCH_ROWS))
    with file.open("wb") as sink, pq.ParquetWriter(sink, schema, compression="zstd") as writer:
        for group in _batched(batches, _GROUP_BATCHES):
            writer.write_table(pa.Table.from_batches(group))


def to_batch(rows: Iterable[Row], schema: pa.Schema = SCHEMA) -> pa.RecordBatch:
    texts = {column.name for column in schema if column.type == pa.string()}
    return pa.RecordBatch.from_pylist(
        [row | {name: as_text(row[name]) for name in texts if row.get(name) is not None} for row in rows],
        schema,
    )


def _column_types(columns: Iterable[Mapping[str, Any]]) -> dict[str, pa.DataType]:
    """The type that holds all of a column's values; text where there is none."""
    types: dict[str, pa.DataType] = {}
    for batch in _batched(columns, _BATCH_ROWS):
        for name in dict.fromkeys(name for row in batch for name in row):
            try:
                found = pa.array([row.get(name) for row in batch]).type
                both = [pa.schema({name: kind}) for kind in (found, types.get(name, found))]
                types[name] = pa.unify_schemas(both, promote_options="permissive")[0].type
            except (pa.ArrowException, OverflowError, UnicodeError):
                types[name] = pa.string()
    # Parquet cannot store an object without fields.
    return {name: pa.string() if "struct<>" in str(kind) else kind for name, kind in types.items()}


def _batched(items: Iterable[Any], size: int) -> Iterator[list[Any]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
