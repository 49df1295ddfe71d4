"""gRPC messages built from the project's .proto files, and h2load to send them."""

import re
import struct
import subprocess
import time
from dataclasses import dataclass
from functools import cache
from typing import Any

import grpc
from google.protobuf import descriptor_pb2, message_factory
from grpc_tools import protoc

from .agreement import require
from .places import ROOT, SCRATCH

PROTOS = [
    ROOT / "proto/tutelage/v1/classify.proto",
    *(ROOT / "crates/source").rglob("*.proto"),
]


@cache
def messages() -> Any:
    """Message classes by full name."""
    descriptors = SCRATCH / "descriptors.bin"
    well_known = protoc.__file__.removesuffix("protoc.py") + "_proto"
    folders = [ROOT / "proto", *(path.parent for path in PROTOS[1:]), well_known]
    options = [
        *(f"-I{folder}" for folder in folders),
        "--include_imports",
        f"-o{descriptors}",
    ]
    if protoc.main(["protoc", *options, *map(str, PROTOS)]) != 0:
        raise RuntimeError("the .proto files do not compile")
    files = descriptor_pb2.FileDescriptorSet.FromString(descriptors.read_bytes()).file
    return message_factory.GetMessages(files)


@dataclass
class Call:
    method: str
    request: bytes

    def send(self, address: str) -> bytes:
        # A shared pool would hold a new channel to the last one's reconnection delay.
        with grpc.insecure_channel(address, [("grpc.use_local_subchannel_pool", 1)]) as channel:
            return bytes(channel.unary_unary(self.method)(self.request, timeout=10))

    def wait_for(self, address: str, pause: float = 0.01, limit: float = 60) -> bytes:
        """The first answer of a server that is starting."""
        deadline = time.monotonic() + limit
        while time.monotonic() < deadline:
            try:
                return self.send(address)
            except grpc.RpcError:
                time.sleep(pause)
        raise TimeoutError(f"{address} did not answer {self.method} in {limit} s")

    def seconds_each(self, address: str, seconds: float) -> float:
        """Under load for about that long. Runs are counted, not timed, so no call is cut off."""
        calls, reply = 64, self.send(address)
        while (each := self.load(address, calls, reply)) * calls < seconds / 2:
            calls = min(30 * calls, int(seconds / each))
        return each

    def load(self, address: str, calls: int, reply: bytes) -> float:
        """From 4 connections, with 8 calls open on each."""
        body = SCRATCH / "request.bin"
        body.write_bytes(struct.pack(">BI", 0, len(self.request)) + self.request)
        headers = ["-H", "content-type: application/grpc", "-H", "te: trailers"]
        command = ["h2load", "-c4", "-m8", f"-n{calls}", "-d", str(body), *headers]
        url = f"http://{address}{self.method}"
        report = subprocess.check_output([*command, url], text=True, timeout=60)
        [rate] = re.findall(r"([\d.]+) req/s,", report)
        [received] = re.findall(r"(\d+)\) data", report)
        # A refused call is also an HTTP success, but it brings no data.
        answered = int(received) / (5 + len(reply))
        require(answered == calls, f"{self.method} answered {answered} of {calls} calls")
        return 1 / float(rate)
