"""Real MLServer and MLflow servers, for the tests of served models and the walk-throughs."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

SERVED = Path(__file__).parent / "served"
NO_TELEMETRY = dict.fromkeys(
    ["MLFLOW_DISABLE_TELEMETRY", "DO_NOT_TRACK", "OTEL_SDK_DISABLED"], "true"
)


def environment_python(variable, requirements):
    venv = os.environ.get(variable)
    assert venv, f"set {variable} to an environment with tests/outside/{requirements}"
    return Path(venv).absolute() / "bin/python"


@pytest.fixture(scope="session")
def mlserver_python():
    return environment_python("MLSERVER_VENV", "mlserver-requirements.txt")


@pytest.fixture(scope="session")
def reserve_port():
    """For servers that do not say which port 0 gave them. The port stays bound but not listening,
    so that only a server that asks for it by number can have it."""
    with contextlib.ExitStack() as sockets:

        def reserve():
            held = sockets.enter_context(socket.socket())
            held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            held.bind(("127.0.0.1", 0))
            return held.getsockname()[1]

        yield reserve


@contextlib.contextmanager
def serving(binary, command, folder, addresses):
    """Runs a server, with its children, from when all of `addresses` answer."""
    path = f"{command[0].parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | NO_TELEMETRY | {"PATH": path}
    server = subprocess.Popen(command, cwd=folder, env=environment, start_new_session=True)
    try:
        deadline = time.monotonic() + 180
        for address in addresses:
            check = [binary, "check", address]
            while subprocess.run(check, capture_output=True, check=False).returncode:
                assert server.poll() is None and time.monotonic() < deadline, f"no {address}"
                time.sleep(0.25)
        yield
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


@pytest.fixture(scope="session")
def mlserver(mlserver_python, binary, root, reserve_port, tmp_path_factory):
    """Serves the models of served/make_models.py, and knows what each predicts by itself."""
    folder = tmp_path_factory.mktemp("mlserver")
    subprocess.run([mlserver_python, SERVED / "make_models.py", root / "data", folder], check=True)
    grpc, rest = reserve_port(), reserve_port()
    settings = {"host": "127.0.0.1", "grpc_port": grpc, "http_port": rest}
    settings |= {"metrics_endpoint": None, "parallel_workers": 0}
    (folder / "settings.json").write_text(json.dumps(settings))
    roots = {"grpc": f"oip://127.0.0.1:{grpc}", "rest": f"http://127.0.0.1:{rest}/v2/models"}
    models = [settings.parent.name for settings in folder.glob("*/model-settings.json")]
    addresses = [f"{start}/{model}" for start in roots.values() for model in models]
    with serving(binary, [mlserver_python.with_name("mlserver"), "start", "."], folder, addresses):
        yield SimpleNamespace(
            address=f"127.0.0.1:{grpc}",
            roots=roots,
            folder=folder,
            expected=lambda model: json.loads((folder / model / "expected.json").read_text()),
        )


@pytest.fixture(scope="session")
def mlflow(binary, reserve_port, tmp_path_factory):
    """Serves the model of served/make_mlflow_model.py."""
    python = environment_python("MLFLOW_VENV", "mlflow-requirements.txt")
    folder, port = tmp_path_factory.mktemp("mlflow"), reserve_port()
    make = [python, SERVED / "make_mlflow_model.py", folder]
    subprocess.run(make, cwd=folder, env=os.environ | NO_TELEMETRY, check=True)
    command = f"models serve -m model --env-manager local --host 127.0.0.1 --port {port}".split()
    address = f"http://127.0.0.1:{port}/invocations"
    with serving(binary, [python.with_name("mlflow"), *command], folder, [address]):
        expected = json.loads((folder / "expected.json").read_text())
        yield SimpleNamespace(address=address, rows=folder / "awkward.csv", expected=expected)


@pytest.fixture
def predict(tutelage):
    """The labels that `predict` gives."""

    def predictions(*arguments, **options):
        ended = tutelage("predict", *arguments, "--json", **options)
        return json.loads(ended.stdout)["predictions"]

    return predictions
