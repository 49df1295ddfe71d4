"""Usage: strict_server.py TLS_FOLDER TOKEN.

A stand-in for what MLServer does not do: TLS, a token, typed inputs in its metadata, a limit on
rows and raw replies. Its messages are MLServer's own, so they do not share our mistakes.
"""

import struct
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
from mlserver.grpc import dataplane_pb2 as messages
from mlserver.grpc import dataplane_pb2_grpc as services

folder, token = Path(sys.argv[1]), sys.argv[2]
INPUTS = {
    "matrix": [("input__0", "FP32", [-1, 2])],
    "named": [("age", "INT64", [-1, 1]), ("job", "BYTES", [-1])],
}


class Server(services.GRPCInferenceServiceServicer):
    def ModelReady(self, request, context):
        return messages.ModelReadyResponse(ready=True)

    def ModelMetadata(self, request, context):
        if dict(context.invocation_metadata()).get("authorization") != f"Bearer {token}":
            context.abort(grpc.StatusCode.UNAUTHENTICATED, "no valid token")
        inputs = [
            dict(zip(["name", "datatype", "shape"], each, strict=True))
            for each in INPUTS[request.name]
        ]
        return messages.ModelMetadataResponse(inputs=inputs)

    def ModelInfer(self, request, context):
        stated = self.ModelMetadata(messages.ModelMetadataRequest(name=request.model_name), context)
        rows = request.inputs[0].shape[0]
        wanted = [(each.name, each.datatype, [rows, *each.shape[1:]]) for each in stated.inputs]
        given = [(each.name, each.datatype, list(each.shape)) for each in request.inputs]
        if rows > 8 or given != wanted:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, f"expected {wanted}, in 8 rows at most")
        if request.model_name == "matrix":
            values = request.inputs[0].contents.fp32_contents
            answers = [
                first > second for first, second in zip(values[::2], values[1::2], strict=True)
            ]
        else:
            ages, jobs = (each.contents for each in request.inputs)
            pairs = zip(ages.int64_contents, jobs.bytes_contents, strict=True)
            answers = [age > 9 and job.decode() == "café" for age, job in pairs]
        return messages.ModelInferResponse(
            outputs=[{"name": "output__0", "datatype": "FP32", "shape": [rows, 1]}],
            raw_output_contents=[struct.pack(f"<{rows}f", *answers)],
        )


server = grpc.server(ThreadPoolExecutor(2))
services.add_GRPCInferenceServiceServicer_to_server(Server(), server)
identity = [((folder / "tls.key").read_bytes(), (folder / "tls.crt").read_bytes())]
port = server.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials(identity))
server.start()
print(f"Listening on 127.0.0.1:{port}", flush=True)
server.wait_for_termination()
