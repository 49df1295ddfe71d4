"""Makes a base for the Dockerfile's build stage from this Debian machine's own compilers.

It stands in for the `rust` image where no registry can be reached. Run it to print the tag.
"""

import hashlib
import os
import subprocess
import tarfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ["gcc", "libc6-dev", "dash", "coreutils"]
UNNEEDED = ("/usr/share/", "/var/", "/etc/")


def output(*command: str) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout


def with_dependencies(packages: list[str]) -> set[str]:
    listing = output("dpkg-query", "-W", "-f", "${Package}\t${Depends},${Pre-Depends}\n")
    needs = dict(line.split("\t") for line in listing.splitlines())
    found: set[str] = set()
    waiting = list(packages)
    while waiting:
        package = waiting.pop()
        if package in needs and package not in found:
            found.add(package)
            names = (need.split()[0] for need in needs[package].split(",") if need.strip())
            waiting += (name.split(":")[0] for name in names)
    return found


def system_files() -> list[Path]:
    listed = output("dpkg-query", "-L", *with_dependencies(PACKAGES)).splitlines()
    paths = (
        Path(line) for line in listed if line.startswith("/") and not line.startswith(UNNEEDED)
    )
    # Packages list /bin/sh where the disk has /bin as a link to /usr/bin.
    return sorted({path.parent.resolve() / path.name for path in paths if path.exists()})


def pack(archive: tarfile.TarFile) -> None:
    for path in system_files():
        archive.add(path, recursive=False)
    archive.add("/usr/bin/gcc", "usr/bin/cc")
    archive.add("/etc/ssl/certs/ca-certificates.crt")
    temporary = tarfile.TarInfo("tmp")
    temporary.type, temporary.mode = tarfile.DIRTYPE, 0o1777
    archive.addfile(temporary)
    toolchain = Path(output("rustc", "--print", "sysroot").strip())
    for part in ["bin/cargo", "bin/rustc", "lib"]:
        archive.add(toolchain / part, f"usr/local/{part}")
    cargo_home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    for part in ["registry/index", "registry/cache"]:
        archive.add(cargo_home / part, f"cargo/{part}")


def builder_image() -> str:
    output("cargo", "fetch", "--locked")
    inputs = output("rustc", "-vV") + (ROOT / "Cargo.lock").read_text() + Path(__file__).read_text()
    tag = f"tutelage-builder:{hashlib.sha256(inputs.encode()).hexdigest()[:12]}"
    if output("docker", "images", "--quiet", tag):
        return tag
    settings = "ENV PATH=/usr/local/bin:/usr/bin CARGO_HOME=/cargo CARGO_NET_OFFLINE=true"
    command = ["docker", "import", "--change", settings, "-", tag]
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as docker,
        tarfile.open(fileobj=docker.stdin, mode="w|") as archive,
    ):
        pack(archive)
    if docker.returncode != 0:
        raise SystemExit("docker import failed")
    return tag


if __name__ == "__main__":
    print(builder_image())
