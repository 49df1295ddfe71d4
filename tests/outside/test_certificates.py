"""Certificates made by OpenSSL work here, and ours pass OpenSSL's checks."""

import json
import subprocess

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

    def issue(name, alternative_name, days=1):
        sign(name, "/O=elsewhere", "middle", f"subjectAltName={alternative_name}", days)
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
