"""What goes with a REST call, and by which way: tokens, headers, proxies and redirects."""

import json
import os
import select
import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Recorder(BaseHTTPRequestHandler):
    """A scoring server that always says yes, and a proxy to the port that it is told to allow."""

    def reply(self, status, body, **headers):
        self.server.seen.append((self.command, self.path, self.headers))
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        self.reply(404, b"")

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.refusals:
            status, headers = self.server.refusals.pop()
            return self.reply(status, b"", **headers)
        rows = request["dataframe_split"]["data"]
        return self.reply(200, json.dumps({"predictions": ["yes"] * len(rows)}).encode())

    def do_CONNECT(self):
        with socket.create_connection(("127.0.0.1", self.server.tunnel_to)) as far:
            self.reply(200, b"")
            other = {far: self.connection, self.connection: far}
            while ready := select.select(list(other), [], [], 30)[0]:
                if not (data := ready[0].recv(1 << 16)):
                    return
                other[ready[0]].sendall(data)


@pytest.fixture
def recorder():
    servers = []

    def start(tls=None):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Recorder)
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(tls / "tls.crt", tls / "tls.key")
            server.socket = context.wrap_socket(server.socket, server_side=True)
        server.seen, server.refusals = [], []
        server.url = f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def rows(tmp_path):
    (tmp_path / "rows.csv").write_text("age\n61\n35\n")
    return tmp_path / "rows.csv"


def variables(**given):
    return {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")} | given


def test_a_token_and_headers_reach_the_server_and_not_its_proxy(
    recorder, predict, tutelage, rows, tmp_path
):
    tutelage("certs", "all", "--out", tmp_path, "--server", "models")
    server, proxy = recorder(tmp_path / "models"), recorder()
    proxy.tunnel_to = server.server_port
    address = f"{server.url}/invocations?header=X-Team:risk&header-env=X-Key:KEY"
    login = proxy.url.replace("//", "//me:secret@")
    env = variables(TUTELAGE_OIP_TOKEN="sesame", KEY="k", HTTPS_PROXY=login)
    assert predict(address, rows, "--tls-ca", tmp_path / "ca/ca.crt", env=env) == ["yes"] * 2
    sent = server.seen[-1][2]
    assert [sent["Authorization"], sent["X-Team"], sent["X-Key"]] == ["Bearer sesame", "risk", "k"]
    assert "Proxy-Authorization" not in sent and proxy.seen
    for method, _, headers in proxy.seen:
        assert (method, headers["Authorization"]) == ("CONNECT", None)
        assert headers["Proxy-Authorization"] == "Basic bWU6c2VjcmV0"


def test_plain_calls_follow_the_proxy_variables_and_carry_no_unnamed_token(recorder, predict, rows):
    server, proxy = recorder(), recorder()
    address = f"{server.url}/invocations"
    env = variables(http_proxy=proxy.url, TUTELAGE_OIP_TOKEN="sesame")
    predict(address, rows, env=env)
    assert proxy.seen[-1][1] == address and not server.seen
    predict(address, rows, env=env | {"NO_PROXY": "127.0.0.1"})
    assert server.seen[-1][1] == "/invocations" and "Authorization" not in server.seen[-1][2]


def test_a_rate_limit_is_waited_out_and_a_redirect_is_not_followed(
    recorder, predict, tutelage, rows
):
    server, elsewhere = recorder(), recorder()
    address, env = f"{server.url}/invocations?token-env=KEY", variables(KEY="sesame")
    server.refusals = [(429, {"Retry-After": 0})]
    assert predict(address, rows, env=env) == ["yes"] * 2
    server.refusals = [(307, {"Location": f"{elsewhere.url}/invocations"})]
    assert "redirects" in tutelage("predict", address, rows, env=env, code=1).stderr
    assert not elsewhere.seen
