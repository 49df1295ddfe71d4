"""A trainee: a scikit-learn tree, pickled when a lesson finishes."""

import argparse
import os
import pickle
import threading
from collections.abc import Iterator
from pathlib import Path

import grpc
import pandas as pd
import wire
from sklearn.tree import DecisionTreeClassifier

from tutelage.v1 import trainee_pb2, trainee_pb2_grpc
from tutelage.v1.trainee_pb2 import TeachRequest, TeachResponse


class Lesson:
    def __init__(self, opening: trainee_pb2.Open) -> None:
        self.columns = opening.columns
        self.features: list[pd.DataFrame] = []
        self.classes: list[str | None] = []
        self.fitted: DecisionTreeClassifier | None = None

    def train(self, train: trainee_pb2.Train) -> None:
        self.features.append(wire.to_features(wire.to_frame(train.rows), self.columns))
        self.classes += wire.decode(train.labels.classes, train.labels.codes)
        self.fitted = None

    def model(self) -> DecisionTreeClassifier:
        if self.fitted is None:
            # Seeded, so that a repeated lesson gives the same model.
            learner = DecisionTreeClassifier(criterion="entropy", random_state=0)
            self.fitted = learner.fit(pd.concat(self.features), self.classes)
        return self.fitted

    def test(self, test: trainee_pb2.Test) -> trainee_pb2.Tested:
        features = wire.to_features(wire.to_frame(test.rows), self.columns)
        return trainee_pb2.Tested(labels=wire.to_labels(self.model().predict(features)))

    def save(self, path: Path) -> None:
        unfinished = path.with_name(path.name + ".part")
        with unfinished.open("wb") as file:
            pickle.dump({"columns": list(self.columns), "model": self.model()}, file)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)


class Trainee:
    def __init__(self, out: Path) -> None:
        self.out = out
        self.seat = threading.Lock()

    def Teach(
        self, requests: Iterator[TeachRequest], context: grpc.ServicerContext
    ) -> Iterator[TeachResponse]:
        if not self.seat.acquire(timeout=1):
            context.abort(grpc.StatusCode.ABORTED, "the trainee is busy with another lesson")
        # This runs however the stream ends, unless it has ended already.
        if not context.add_callback(self.seat.release):
            self.seat.release()
            return
        lesson = None
        for request in requests:
            step = request.WhichOneof("step")
            if step == "open" and not lesson:
                lesson = Lesson(request.open)
                yield TeachResponse(opened=trainee_pb2.Opened())
            elif step == "train" and lesson:
                lesson.train(request.train)
                yield TeachResponse(trained=trainee_pb2.Trained())
            elif step == "test" and lesson and lesson.classes:
                yield TeachResponse(tested=lesson.test(request.test))
            elif step == "finish" and lesson and lesson.classes:
                lesson.save(self.out)
                yield TeachResponse(finished=trainee_pb2.Finished())
                return
            else:
                context.abort(grpc.StatusCode.FAILED_PRECONDITION, f"{step} is out of order")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--port", type=int, default=50061)
    arguments = parser.parse_args()
    add_service = trainee_pb2_grpc.add_TraineeServicer_to_server
    wire.serve(add_service, Trainee(arguments.out), arguments.port)
