"""A proxy on loopback that holds every byte for a while, as a long network would."""

import queue
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def delayed(address: str, round_trip: float) -> Iterator[str]:
    """An address that leads to `address`."""
    host, port = address.rsplit(":", 1)
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def accept() -> None:
            with suppress(OSError):
                while True:
                    near, far = (
                        listener.accept()[0],
                        socket.create_connection((host, int(port))),
                    )
                    # Connecting would itself take a round trip.
                    time.sleep(round_trip)
                    relay(near, far, round_trip / 2)
                    relay(far, near, round_trip / 2)

        threading.Thread(target=accept, daemon=True).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}"
        listener.shutdown(socket.SHUT_RDWR)


def relay(source: socket.socket, sink: socket.socket, delay: float) -> None:
    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    in_flight: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()

    def receive() -> None:
        with suppress(OSError):
            while data := source.recv(1 << 16):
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
