"""The walk-through in docs/deployment.md, with each organisation on a network of its own."""

import json
import os
import shutil
import subprocess

import pytest

# North's ports are published on South's gateway, which is all that South can reach of it.
SHELL = r"""
tutelage() {
    local publish=() port
    port=$(grep -oP -- '--listen \S+:\K\d+' <<<"$*") && publish=(--detach -p "$GATEWAY:$port:$port")
    docker run --rm "${publish[@]}" --label "$RUN" --network "$RUN-$ORGANISATION" --read-only \
        --add-host "north.example:$GATEWAY" --user "$(id -u)" -v "$PWD:/work" -w /work "$IMAGE" "$@"
}
scp() {
    local destination=${*: -1}
    cp "${@:1:$#-1}" "../${destination/://}"
}
trap wait EXIT
"""


@pytest.fixture
def at(image, docker, tmp_path):
    """Runs shell lines at one organisation."""
    run = f"tutelage-test-{os.getpid()}"
    for name in ["north", "south"]:
        (tmp_path / name).mkdir()
        docker("network", "create", f"{run}-{name}")
    template = "{{(index .IPAM.Config 0).Gateway}}"
    gateway = docker("network", "inspect", "--format", template, f"{run}-south")

    def run_at(name, lines):
        settings = {"RUN": run, "ORGANISATION": name, "GATEWAY": gateway, "IMAGE": image}
        return subprocess.run(
            ["bash", "-ec", SHELL + lines],
            cwd=tmp_path / name,
            env={**os.environ, **settings},
            capture_output=True,
            text=True,
            timeout=300,
        )

    yield run_at
    for container in docker("ps", "--quiet", "--filter", f"label={run}").split():
        docker("rm", "--force", container)
    docker("network", "rm", f"{run}-north", f"{run}-south")


def test_from_nothing_to_a_finished_run_and_a_revoked_caller(
    root, tutelage, shell_blocks, at, tmp_path
):
    dealt = tmp_path / "dealt"
    tutelage("split", root / "data/car.csv", "--out", dealt, "--members", 1)
    shutil.copy(dealt / "member-1/data.csv", tmp_path / "north/cases.csv")
    shutil.copy(dealt / "poor-agent/data.csv", tmp_path / "south/own.csv")

    for block in shell_blocks("docs/deployment.md"):
        if block.startswith(("# North", "# South")):
            ended = at(block.split()[1].lower(), block)
            assert ended.returncode == 0, block + ended.stderr

    caller, rows = ended.stdout.splitlines()[0].split("|")
    assert caller == "south"
    assert 0 < int(rows) <= 5000
    for model in ["south/model.json", "north/taught.json"]:
        score = tutelage("evaluate", tmp_path / model, dealt / "test/data.csv", "--json")
        assert json.loads(score.stdout)["accuracy"] > 0.8
    keys = {key.read_text() for key in (tmp_path / "north").rglob("*.key")}
    assert (tmp_path / "south/tls/tls.key").read_text() not in keys
    for port in [50051, 50061]:
        refusal = at("south", f"tutelage check https://north.example:{port} --tls tls")
        assert "permission fault" in refusal.stderr
