"""The commands of the two walk-throughs, run as they are printed but for their ports."""

import contextlib
import json
import os
import signal
import socket
import subprocess

import pandas as pd
import pytest


@pytest.fixture
def follow(binary, root, shell_blocks, tmp_path):
    def run_page(page, addresses, first_block=0):
        script = "".join(shell_blocks(page)[first_block:])
        for printed, actual in addresses.items():
            script = script.replace(printed, actual)
        (tmp_path / "data").symlink_to(root / "data")
        (tmp_path / "bin").mkdir()
        (tmp_path / "bin/tutelage").symlink_to(binary)
        path = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
        command = ["bash", "-euo", "pipefail", "-c", script]
        shell = subprocess.Popen(command, cwd=tmp_path, env=os.environ | path, process_group=0)
        try:
            assert shell.wait(timeout=300) == 0
        finally:
            # After a failure, the servers that the page started are still in its group.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)

    return run_page


@pytest.fixture
def accuracy(tutelage, tmp_path):
    def evaluate(*arguments):
        return json.loads(tutelage("evaluate", *arguments, "--json", cwd=tmp_path).stdout)[
            "accuracy"
        ]

    return evaluate


def test_the_analyst_does_better_than_alone(follow, tutelage, tmp_path):
    with contextlib.ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(3)]
        ports = {f":{50051 + at}": f":{probe.getsockname()[1]}" for at, probe in enumerate(probes)}
    follow("docs/analyst.md", ports)

    def scores(model):
        command = "evaluate", model, "parties/test/data.csv", "--json"
        return json.loads(tutelage(*command, cwd=tmp_path).stdout)

    assert scores("learned.json")["auc"] > scores("alone.json")["auc"]
    assert scores("learned.json")["recall"]["bad"] > 0.65
    assert pd.read_csv(tmp_path / "answers.csv")["explanation"].notna().all()
    assert "status" not in pd.read_csv(tmp_path / "questions.csv")
    assert "<html" in (tmp_path / "report.html").read_text()


def test_the_engineer_copies_a_served_model(follow, accuracy, mlserver):
    # The Python package's tests run the page's earlier blocks, which need its command.
    follow("docs/engineer.md", {"127.0.0.1:8081": mlserver.address}, first_block=2)
    assert accuracy("copy.json", "served.csv", "--target", "prediction") > 0.85
