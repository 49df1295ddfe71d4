"""A committee member: a scikit-learn forest on a CSV file whose last column is the class."""

import argparse
import hashlib
from pathlib import Path

import grpc
import pandas as pd
import wire
from google.protobuf.json_format import MessageToDict
from sklearn.ensemble import RandomForestClassifier

from tutelage.v1 import classify_pb2, classify_pb2_grpc, table_pb2


def describe(name: str, values: pd.Series, fewest_cases: int) -> table_pb2.Column:
    if pd.api.types.is_any_real_numeric_dtype(values):
        return table_pb2.Column(name=name, kind=table_pb2.KIND_NUMERIC)
    counts = values.value_counts(sort=False)
    # Sorted, since the order of first appearance would spell out the first row.
    categories = sorted(map(str, counts.index[counts >= fewest_cases]))
    return table_pb2.Column(name=name, kind=table_pb2.KIND_CATEGORICAL, categories=categories)


class Member:
    def __init__(self, path: Path) -> None:
        cases = pd.read_csv(path, keep_default_na=False, na_values=["", "?", "NA"])
        target = cases.columns[-1]
        cases = cases.dropna(subset=target)
        classes = cases.pop(target).astype(str)
        self.columns = [describe(name, cases[name], fewest_cases=1) for name in cases]
        self.model = RandomForestClassifier(random_state=0)
        self.model.fit(wire.to_features(cases, self.columns), classes)
        self.description = classify_pb2.DescribeResponse(
            columns=[describe(name, cases[name], fewest_cases=3) for name in cases],
            target=target,
            classes=list(self.model.classes_),
            fingerprint=hashlib.sha256(path.read_bytes()).hexdigest(),
        )

    def predict(self, frame: pd.DataFrame, context: grpc.ServicerContext) -> list[str]:
        try:
            return list(self.model.predict(wire.to_features(frame, self.columns)))
        except ValueError as error:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
            raise

    def Describe(
        self, request: classify_pb2.DescribeRequest, context: grpc.ServicerContext
    ) -> classify_pb2.DescribeResponse:
        return self.description

    def Classify(
        self, request: classify_pb2.ClassifyRequest, context: grpc.ServicerContext
    ) -> classify_pb2.ClassifyResponse:
        frame = pd.DataFrame([MessageToDict(case) for case in request.cases])
        return classify_pb2.ClassifyResponse(labels=self.predict(frame, context))

    def ClassifyBatch(
        self, request: classify_pb2.ClassifyBatchRequest, context: grpc.ServicerContext
    ) -> classify_pb2.ClassifyBatchResponse:
        labels = wire.to_labels(self.predict(wire.to_frame(request.rows), context))
        fingerprint = self.description.fingerprint
        return classify_pb2.ClassifyBatchResponse(labels=labels, fingerprint=fingerprint)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--port", type=int, default=50051)
    arguments = parser.parse_args()
    add_service = classify_pb2_grpc.add_ClassifyServicer_to_server
    wire.serve(add_service, Member(arguments.data), arguments.port)
