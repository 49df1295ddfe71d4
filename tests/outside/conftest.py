"""A real MLServer, for the tests of served models and the engineer's walk-through."""

import json
import os
import socket
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def mlserver_python():
    venv = os.environ.get("MLSERVER_VENV")
    assert venv, "set MLSERVER_VENV to an environment with tests/outside/mlserver-requirements.txt"
    return Path(venv).absolute() / "bin/python"


@pytest.fixture(scope="session")
def mlserver(mlserver_python, binary, root, tmp_path_factory):
    """Serves the models of served/make_models.py, and knows what scikit-learn itself predicts."""
    folder = tmp_path_factory.mktemp("mlserver")
    make_models = Path(__file__).parent / "served/make_models.py"
    subprocess.run([mlserver_python, make_models, root / "data", folder], check=True)
    # Given port 0, MLServer does not say which port it got.
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = {"host": "127.0.0.1", "grpc_port": port, "http_port": 0}
    settings |= {"metrics_endpoint": None, "parallel_workers": 0}
    (folder / "settings.json").write_text(json.dumps(settings))
    server = subprocess.Popen([mlserver_python.with_name("mlserver"), "start", "."], cwd=folder)
    try:
        deadline = time.monotonic() + 120
        for model in ["matrix", "frame", "pipeline"]:
            check = [binary, "check", f"oip://127.0.0.1:{port}/{model}"]
            while subprocess.run(check, capture_output=True, check=False).returncode:
                assert server.poll() is None and time.monotonic() < deadline, "MLServer is not up"
                time.sleep(0.25)
        yield SimpleNamespace(
            address=f"127.0.0.1:{port}",
            expected=lambda model: json.loads((folder / model / "expected.json").read_text()),
        )
    finally:
        server.kill()
        server.wait()
