"""The real Dockerfile, built once on the real engine."""

import subprocess

import pytest
from builder import builder_image


@pytest.fixture(scope="session")
def docker():
    def run(*arguments):
        ended = subprocess.run(["docker", *map(str, arguments)], capture_output=True, text=True)
        assert ended.returncode == 0, ended.stdout[-4000:] + ended.stderr[-4000:]
        return ended.stdout.strip()

    return run


@pytest.fixture(scope="session")
def builder():
    return builder_image()


@pytest.fixture(scope="session")
def image(root, docker, builder):
    docker("build", "--build-arg", f"BUILDER={builder}", "--tag", "tutelage", root)
    return "tutelage"
