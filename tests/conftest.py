"""Fixtures for the tests that drive the binary with outside programs."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def binary():
    path = Path(os.environ.get("TUTELAGE_BIN", ROOT / "target/debug/tutelage")).resolve()
    assert path.is_file(), f"{path} is missing: run `cargo build`, or set TUTELAGE_BIN"
    return path


@pytest.fixture(scope="session")
def tutelage(binary):
    """Runs a command to its end, asserts its exit code, and returns the finished process."""

    def run(*arguments, code=0, **options):
        command = [binary, *map(str, arguments)]
        ended = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
        assert ended.returncode == code, ended.stderr
        return ended

    return run


@pytest.fixture
def start():
    """Starts any server that prints `Listening on ADDRESS`, and returns that address."""
    servers = []

    def start_server(*command, **options):
        server = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, **options)
        servers.append(server)
        line = server.stdout.readline().decode()
        assert line.startswith("Listening on "), f"{command} did not start"
        return line.split()[-1]

    yield start_server
    for server in servers:
        server.kill()
        server.communicate()


@pytest.fixture
def serve(binary, start):
    """Starts `agent-server ...` or `trainee ...` on a free port, and returns its address."""
    return lambda *arguments: start(binary, *arguments, "--listen", "127.0.0.1:0")


@pytest.fixture(scope="session")
def shell_blocks():
    """The text of each ```sh block on a page of the documentation."""
    return lambda page: re.findall(r"^```sh\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


@pytest.fixture(scope="session")
def documented(shell_blocks):
    """The first command on a page that holds all of some words, with its lines joined."""

    def find(page, *words):
        text = "".join(shell_blocks(page)).replace("\\\n", "")
        # A quoted argument may run over several lines.
        commands = re.findall(r"^(?!#)(?:[^'\n]|'[^']*')+", text, re.M)
        found = [command for command in commands if all(word in command for word in words)]
        assert found, f"{page} has no command with {words}"
        return found[0]

    return find
