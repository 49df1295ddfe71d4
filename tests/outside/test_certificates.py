"""Certificates made by OpenSSL work here, and ours pass OpenSSL's checks."""

import json
import subprocess
import time
from datetime import UTC, datetime, timedelta

import grpc
import pytest


@pytest.fixture
def openssl(tmp_path):
    return lambda line: subprocess.run(
        ["openssl", *line.split()], cwd=tmp_path, check=True, capture_output=True
    )


@pytest.fixture
def party(openssl, tmp_path):
    """Issues an RSA certificate through an intermediate CA, and returns the options to use it."""

    def sign(name, subject, issuer, extension, days):
        openssl(f"genrsa -traditional -out {name}.key 2048")
        openssl(f"req -new -key {name}.key -subj {subject} -addext {extension} -out {name}.csr")
        signer = f"-CA {issuer}.crt -CAkey {issuer}.key" if issuer else f"-key {name}.key"
        signing = f"x509 -req -in {name}.csr {signer} -days {days} -copy_extensions copy"
        openssl(f"{signing} -out {name}.crt")

    sign("root", "/CN=root", None, "basicConstraints=critical,CA:true", 2)
    sign("middle", "/CN=middle", "root", "basicConstraints=critical,CA:true", 2)

    def issue(name, alternative_name, days=1, subject="/O=elsewhere"):
        sign(name, subject, "middle", f"subjectAltName={alternative_name}", days)
        chain = tmp_path / f"{name}.crt"
        chain.write_text(chain.read_text() + (tmp_path / "middle.crt").read_text())
        key = tmp_path / f"{name}.key"
        return ["--tls-ca", tmp_path / "root.crt", "--tls-cert", chain, "--tls-key", key]

    return issue


def test_a_caller_with_no_common_name_goes_by_its_uri(root, tutelage, serve, party, tmp_path):
    (tmp_path / "allow.txt").write_text("spiffe://north/agent\n")
    options = [*party("member", "IP:127.0.0.1"), "--allow", tmp_path / "allow.txt"]
    member = serve("agent-server", "--data", root / "data/car.csv", *options)
    tutelage("check", member, "--wait", 60, *party("north", "URI:spiffe://north/agent"))
    refusal = tutelage("check", member, *party("south", "DNS:south.example"), code=1)
    assert '"south.example" has no permission' in refusal.stderr


def test_an_expired_certificate_is_named_on_either_side(root, tutelage, serve, party, tmp_path):
    member = ["agent-server", "--data", root / "data/car.csv"]
    expired, current = party("expired", "IP:127.0.0.1", days=-1), party("current", "IP:127.0.0.1")
    assert "expired on" in tutelage(*member, *expired, code=1).stderr
    ours = tutelage("check", serve(*member, *current), "--json", *expired, code=1)
    assert json.loads(ours.stdout)["fault"] == "expiry"

    # Our own server would not start with it.
    command = "s_server -www -accept 127.0.0.1:0 -cert expired.crt -key expired.key"
    command = ["openssl", *command.split(), "-cert_chain", "middle.crt"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(line for line in server.stdout if line.startswith("ACCEPT")).split()[1]
            theirs = tutelage("check", f"https://{address}", *current, code=1)
        finally:
            server.kill()
    assert "expiry fault" in theirs.stderr
    assert "the server's certificate has expired" in theirs.stderr


def test_our_certificates_pass_strict_checks_for_their_purpose_alone(tutelage, openssl, tmp_path):
    tutelage("certs", "all", "--out", tmp_path, "--server", "member", "--caller", "agent")
    verify = "verify -x509_strict -CAfile ca/ca.crt -purpose"
    openssl(f"{verify} sslserver -verify_hostname member -verify_ip ::1 member/tls.crt")
    openssl(f"{verify} sslclient agent/tls.crt")
    with pytest.raises(subprocess.CalledProcessError):
        openssl(f"{verify} sslserver agent/tls.crt")


def test_a_caller_goes_by_its_most_specific_name(root, tutelage, serve, party, tmp_path):
    (tmp_path / "allow.txt").write_text("Users\n")
    options = [*party("member", "IP:127.0.0.1"), "--allow", tmp_path / "allow.txt"]
    member = serve("agent-server", "--data", root / "data/car.csv", "--learner", "c45", *options)
    for name, subject in [
        ("alice", "/DC=org/DC=north/CN=Users/CN=alice"),
        ("bob", "/CN=bob/CN=Users/DC=north/DC=org"),
    ]:
        caller = party(name, "DNS:north.example", subject=subject)
        assert f'"{name}" has no permission' in tutelage("check", member, *caller, code=1).stderr


def test_a_request_carries_a_name_of_the_partys_own(tutelage, openssl, tmp_path):
    def subject(folder, *name):
        tutelage("certs", "request", *name, "--out", tmp_path / folder)
        return openssl(f"req -in {folder}/tls.csr -verify -noout -subject").stdout

    assert subject("named", "south").replace(b" ", b"") == b"subject=CN=south\n"
    assert subject("first") == subject("first") != subject("second")


def test_an_open_connection_ends_with_its_certificate(root, serve, party, openssl, tmp_path):
    car = ["--data", root / "data/car.csv", "--learner", "c45"]
    member = serve("agent-server", *car, *party("member", "IP:127.0.0.1"))
    party("north", "DNS:north.example")
    # Only `openssl ca` can set an end that is seconds away.
    (tmp_path / "index").touch()
    (tmp_path / "ca.cnf").write_text(
        "[ca]\ndefault_ca=own\n[own]\ndatabase=index\nnew_certs_dir=.\ndefault_md=sha256\n"
        "rand_serial=yes\ncopy_extensions=copy\npolicy=any\n[any]\norganizationName=optional\n"
    )
    end = datetime.now(UTC) + timedelta(seconds=6)
    signing = "ca -batch -notext -config ca.cnf -cert root.crt -keyfile root.key -in north.csr"
    openssl(f"{signing} -enddate {end:%y%m%d%H%M%SZ} -out brief.crt")

    files = [(tmp_path / name).read_bytes() for name in ["root.crt", "north.key", "brief.crt"]]
    address = member.removeprefix("https://")
    with grpc.secure_channel(address, grpc.ssl_channel_credentials(*files)) as channel:
        describe = channel.unary_unary("/tutelage.v1.Classify/Describe")
        assert b"safety" in describe(b"")
        time.sleep(max(0, end.timestamp() + 1 - time.time()))
        with pytest.raises(grpc.RpcError, match="caller's certificate has expired"):
            describe(b"")
