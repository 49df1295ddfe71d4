"""What the member and the trainee share: wire tables as data frames, and a server's life."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc
import pandas as pd

from tutelage.v1 import table_pb2


def key(name: object) -> str:
    """What two spellings of a name share: " Low" and "low", or "2" and 2.0."""
    text = str(name).strip().lower()
    try:
        return repr(float(text))
    except ValueError:
        return text


def decode(names: Sequence[str], codes: Iterable[int]) -> list[str | None]:
    dictionary = [None, *names]
    return [dictionary[code] for code in codes]


def to_frame(rows: table_pb2.Rows) -> pd.DataFrame:
    columns = {
        values.name: decode(values.categories, values.codes)
        if values.kind == table_pb2.KIND_CATEGORICAL
        else list(values.numbers)
        for values in rows.columns
    }
    return pd.DataFrame(columns, index=range(rows.count))


def to_features(frame: pd.DataFrame, columns: Iterable[table_pb2.Column]) -> pd.DataFrame:
    """One number for each numeric column and each category. What is absent is unknown."""
    columns = list(columns)
    names = [column.name for column in columns]
    if unlisted := [name for name in frame.columns if name not in names]:
        raise ValueError(f"there is no column {unlisted[0]!r}")
    frame = frame.reindex(columns=names)
    features = []
    for column in columns:
        values = frame[column.name]
        if column.kind == table_pb2.KIND_CATEGORICAL:
            keys = values.map(key, na_action="ignore")
            features += [keys == key(category) for category in column.categories]
        else:
            features.append(values)
    return pd.concat(features, axis=1, ignore_index=True).astype(float)


def to_labels(classes: Iterable[str]) -> table_pb2.Labels:
    codes, dictionary = pd.factorize(pd.Series(classes))
    return table_pb2.Labels(classes=list(dictionary), codes=(codes + 1).tolist())


def serve(add_service: Callable[[Any, grpc.Server], None], service: object, port: int) -> None:
    """Listens on loopback only, since there is no TLS here."""
    server = grpc.server(ThreadPoolExecutor(4), options=[("grpc.so_reuseport", 0)])
    add_service(service, server)
    port = server.add_insecure_port(f"127.0.0.1:{port}")
    server.start()
    print(f"Listening on 127.0.0.1:{port}", flush=True)
    server.wait_for_termination()
