"""Outside gRPC clients, which know a server by reflection alone."""

import json
import shlex
import subprocess

import grpc
import pytest

CASE = {"buying": "low", "maint": "low", "doors": 4, "persons": "more", "lug_boot": "big"}


def grpcurl(*arguments):
    return subprocess.run(["grpcurl", *arguments], capture_output=True, text=True, timeout=60)


def classify(address, *cases):
    request = json.dumps({"cases": cases})
    return grpcurl("-plaintext", "-d", request, address, "tutelage.v1.Classify/Classify")


@pytest.fixture
def member(root, serve, tutelage):
    def start_member(name):
        address = serve("agent-server", "--data", root / "data" / name)
        tutelage("check", address, "--wait", 60)
        return address

    return start_member


def test_the_lines_in_the_readme(root, binary, start, documented):
    server = shlex.split(documented("README.md", "agent-server --data data/car.csv"), comments=True)
    arguments = [word for word in server[server.index("agent-server") :] if word != "&"]
    assert start(binary, *arguments, cwd=root) == "127.0.0.1:50051"
    call = documented("README.md", "grpcurl -plaintext", "Classify/Classify")
    assert json.loads(subprocess.check_output(call, shell=True)) == {"labels": ["vgood"]}


def test_the_batch_call_in_the_protocol_page(member, documented):
    call = documented("docs/protocol.md", "grpcurl", "ClassifyBatch")
    call = call.replace("127.0.0.1:50051", member("car.csv"))
    labels = json.loads(subprocess.check_output(call, shell=True))["labels"]
    assert labels == {"classes": ["vgood", "unacc"], "codes": [1, 2]}


def test_both_servers_list_their_services_and_are_healthy(member, serve, tmp_path):
    trainee = serve("trainee", "--out", tmp_path / "model.json")
    for address, own in [(member("car.csv"), ["Classify"]), (trainee, ["Classify", "Trainee"])]:
        services = set(grpcurl("-plaintext", address, "list").stdout.split())
        assert "grpc.health.v1.Health" in services
        assert {name for name in services if "tutelage" in name} == {
            f"tutelage.v1.{x}" for x in own
        }
        health = grpcurl("-plaintext", address, "grpc.health.v1.Health/Check")
        assert json.loads(health.stdout) == {"status": "SERVING"}


@pytest.mark.parametrize("version", ["v1", "v1alpha"])
def test_both_versions_of_reflection(member, version):
    list_services = b"\x3a\x00"
    with grpc.insecure_channel(member("car.csv")) as channel:
        path = f"/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo"
        assert b"tutelage.v1.Classify" in next(channel.stream_stream(path)(iter([list_services])))


def test_a_number_and_its_text_are_one_value_and_null_is_absent(member):
    cases = [{**CASE, "safety": "high", "doors": doors} for doors in [4, 4.0, "4", "4.0"]]
    reply = classify(member("car.csv"), *cases, CASE, {**CASE, "safety": None})
    labels = json.loads(reply.stdout)["labels"]
    assert labels[:4] == ["vgood"] * 4
    assert labels[4] == labels[5]


def test_a_bad_case_is_refused_by_row_and_column(member):
    address = member("breast-cancer.csv")
    for column, value in [("Cell.sise", 1), ("Mitoses", "many"), ("Mitoses", [1]), ("class", "x")]:
        refusal = classify(address, {"Cell.size": 1}, {column: value}).stderr
        assert "InvalidArgument" in refusal
        assert f'row 2, column "{column}"' in refusal
    assert json.loads(classify(address, {"Cell.size": "1"}).stdout)["labels"] == ["benign"]


def test_infinity_is_refused_by_row_and_column(member):
    column = {"name": "Mitoses", "kind": "KIND_NUMERIC", "numbers": ["NaN", "Infinity"]}
    request = json.dumps({"rows": {"count": 2, "columns": [column]}})
    call = [member("breast-cancer.csv"), "tutelage.v1.Classify/ClassifyBatch"]
    assert 'row 2, column "Mitoses"' in grpcurl("-plaintext", "-d", request, *call).stderr


def test_bytes_that_are_no_message_are_the_callers_fault(member):
    with grpc.insecure_channel(member("car.csv")) as channel, pytest.raises(grpc.RpcError) as call:
        channel.unary_unary("/tutelage.v1.Classify/ClassifyBatch")(b"\xff\xff\xff")
    assert call.value.code() == grpc.StatusCode.INVALID_ARGUMENT
