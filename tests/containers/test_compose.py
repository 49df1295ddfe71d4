"""docker-compose.yml, from a fresh copy that an ordinary user owns."""

import json
import os
import shutil
import subprocess
import tarfile
import time

import pytest

OWNER = 4321
MEMBERS = [f"member-{number}" for number in range(1, 6)]
PARTIES = [*MEMBERS, "poor-agent", "trainer", "trainee"]


@pytest.fixture(scope="module")
def clone(root, tmp_path_factory):
    copy = tmp_path_factory.mktemp("clone")
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=root, text=True).splitlines():
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(root / name, copy / name, follow_symlinks=False)
    if os.getuid() == 0:
        os.chown(copy / "docker-compose.yml", OWNER, OWNER)
    return copy


@pytest.fixture(scope="module")
def containers(clone, builder, image, docker):
    """What the engine says of each service, once the run has finished."""
    settings = {"TUTELAGE_BUILDER": builder, "COMPOSE_PROJECT_NAME": f"tutelage-test-{os.getpid()}"}

    def compose(*arguments):
        command = ["docker-compose", *arguments]
        environment = {**os.environ, **settings}
        return subprocess.run(
            command, cwd=clone, env=environment, stdout=subprocess.PIPE, text=True
        )

    def inspect():
        found = json.loads(docker("inspect", *compose("ps", "--all", "--quiet").stdout.split()))
        return {one["Config"]["Labels"]["com.docker.compose.service"]: one for one in found}

    try:
        # The second run starts from the first one's keys, results and running servers.
        for options in [["--build"], []]:
            assert compose("up", "--detach", *options).returncode == 0, compose("logs").stdout
            assert docker("wait", inspect()["hand-over"]["Id"]) == "0", compose("logs").stdout
        for _ in range(60):
            found = inspect()
            if all(
                one["State"].get("Health", {}).get("Status") != "starting" for one in found.values()
            ):
                break
            time.sleep(1)
        yield found
    finally:
        compose("down", "--volumes")


def test_both_models_and_the_summaries_are_left_for_the_user(root, clone, containers, tutelage):
    out = clone / "out"
    owner = (clone / "docker-compose.yml").stat().st_uid
    assert {path.stat().st_uid for path in [out, *out.rglob("*")]} == {owner}
    assert json.loads((out / "poor-agent/summary.json").read_text())["queries"] > 0
    assert json.loads((out / "trainer/summary.json").read_text())["examples_sent"] > 0
    for party, data in [
        ("poor-agent", out / "test/data.csv"),
        ("trainee", root / "data/breast-cancer.csv"),
    ]:
        score = tutelage("evaluate", out / party / "model.json", data, "--json")
        assert json.loads(score.stdout)["accuracy"] > 0.8


def test_members_stay_up_on_loopback_for_the_readmes_line(clone, containers, documented):
    for name in MEMBERS:
        assert containers[name]["State"]["Health"]["Status"] == "healthy"
        [published] = containers[name]["NetworkSettings"]["Ports"]["50051/tcp"]
        assert published["HostIp"] == "127.0.0.1"
    call = documented("README.md", "grpcurl -cacert")
    [label] = json.loads(subprocess.check_output(call, shell=True, cwd=clone))["labels"]
    assert label in ["unacc", "acc", "good", "vgood"]


def test_a_member_refuses_a_caller_without_a_certificate(clone, containers, tutelage):
    ca = clone / "out/visitor/ca.crt"
    refusal = tutelage("check", "https://127.0.0.1:50052", "--tls-ca", ca, code=1)
    assert "needs a TLS client certificate" in refusal.stderr


def test_each_party_is_unprivileged_and_shares_no_file_with_another(containers):
    mounted = []
    for name in PARTIES:
        assert containers[name]["Config"]["User"] == "65532:65532"
        assert containers[name]["HostConfig"]["ReadonlyRootfs"]
        mounted += [mount["Source"] for mount in containers[name]["Mounts"]]
    assert len(mounted) == len(set(mounted))
    assert not any(source.endswith("_ca/_data") for source in mounted)


def test_the_image_is_small_and_holds_no_key(image, docker, tmp_path):
    assert int(docker("inspect", "--format", "{{.Size}}", image)) < 30_000_000
    container = docker("create", image)
    docker("export", "--output", tmp_path / "files.tar", container)
    docker("rm", container)
    with tarfile.open(tmp_path / "files.tar") as files:
        names = {file.name for file in files if file.size > 0}
    assert names == {"tutelage", "etc/ssl/certs/ca-certificates.crt"}
