"""A proxy on loopback that holds every byte for a while, as a long network would."""

import queue
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

ROUND_TRIP = 0.05
# What an HTTP/2 client sends before its first frame, and the length of a frame's header.
PREFACE = len(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")
FRAME_HEADER = 9
DATA_FRAME = 0


@dataclass
class Link:
    """An address that leads to a gRPC server, and the traffic that has passed through it."""

    address: str
    sent: int = 0
    received: int = 0
    # Messages that are sent together make one turn. Pings and acknowledgements make none.
    turns: int = 0
    client_spoke_last: bool | None = None

    @property
    def round_trips(self) -> int:
        return self.turns // 2

    def counter(self, from_client: bool) -> Callable[[bytes], None]:
        """Follows the HTTP/2 frames of one direction of one connection."""
        unread, to_skip = b"", PREFACE if from_client else 0

        def count(data: bytes) -> None:
            nonlocal unread, to_skip
            if from_client:
                self.sent += len(data)
            else:
                self.received += len(data)
            unread += data
            while len(unread) >= to_skip + FRAME_HEADER:
                unread = unread[to_skip:]
                length, kind = int.from_bytes(unread[:3]), unread[3]
                to_skip = FRAME_HEADER + length
                if kind == DATA_FRAME and length and self.client_spoke_last != from_client:
                    self.turns, self.client_spoke_last = self.turns + 1, from_client

        return count


@contextmanager
def delayed(address: str, round_trip: float) -> Iterator[Link]:
    host, port = address.rsplit(":", 1)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        link = Link(f"127.0.0.1:{listener.getsockname()[1]}")

        def accept() -> None:
            with suppress(OSError):
                while True:
                    near, far = listener.accept()[0], socket.create_connection((host, int(port)))
                    # Connecting would itself take a round trip.
                    time.sleep(round_trip)
                    relay(near, far, round_trip / 2, link.counter(from_client=True))
                    relay(far, near, round_trip / 2, link.counter(from_client=False))

        threading.Thread(target=accept, daemon=True).start()
        try:
            yield link
        finally:
            listener.shutdown(socket.SHUT_RDWR)


def relay(
    source: socket.socket, sink: socket.socket, delay: float, count: Callable[[bytes], None]
) -> None:
    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    in_flight: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()

    def receive() -> None:
        with suppress(OSError):
            while data := source.recv(1 << 16):
                count(data)
                in_flight.put((time.monotonic() + delay, data))
        in_flight.put((0, b""))

    def deliver() -> None:
        with suppress(OSError):
            while (next_up := in_flight.get())[1]:
                time.sleep(max(0, next_up[0] - time.monotonic()))
                sink.sendall(next_up[1])
            sink.shutdown(socket.SHUT_WR)

    for work in (receive, deliver):
        threading.Thread(target=work, daemon=True).start()
