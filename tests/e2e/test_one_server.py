"""Commands through `--server`, named tokens, TLS, and files served with no store."""

import json
import re
import socket
import subprocess
import time
import urllib.parse

import harness
import jsonschema
import pytest
from histories import TESTS, History, results
from service import call, serving
from team import Team, wait_for

TOKENS = {name: f"the-secret-token-of-{name}" for name in ("all", "reader", "pusher", "shop")}
SERVE = {"token": TOKENS["all"], "tokens": {
    "reader": {"token": TOKENS["reader"], "can": "read"},
    "pusher": {"token": TOKENS["pusher"], "can": "push", "repos": "acme/shop"},
    "shop": {"token": TOKENS["shop"], "can": ["act", "push"], "repos": ["acme/shop"]}}}
NOW = "2026-01-09T00:00:00Z"
FLAKY = TESTS[0]


def two_repositories(folder):
    """Each has a flaky test of one name, and one outage takes jobs of both. All that is the vault's says "vault"."""
    history = History(folder)
    vault_tests = [FLAKY, "vault/keys_test.py::vault_rotates", *(f"vault/more_test.py::t{n}" for n in range(8))]
    for index in range(90):
        for repo, tests in (("acme/shop", TESTS), ("acme/vault", vault_tests)):
            name = repo.split("/")[1]
            run = history.pull(gap=20, repo=repo, commit=f"{index:07}{name}", branch=f"{name}-{index}")
            how = {"job": f"{name}-unit", "pool": "shared", "url": f"https://ci.example.com/{name}/{index}"}
            if index >= 86:
                run.job(outcome="fail", message="The self-hosted runner lost communication with the server.", **how)
                continue
            if index % 7 == 0:
                flaky = {tests[index % 2 if name == "vault" else 0]: f"{name} timed out"}
                run.job(**results(flaky, tests), **how).job(attempt=2, **results((), tests), **how)
            else:
                run.job(**results((), tests), **how)
    return history


class Server:
    def __init__(self, team, url):
        self.team, self.url = team, url

    def run(self, *args, token="all", **how):
        return harness.run(*args, "--server", self.url, env={"FLAKECAST_TOKEN": TOKENS[token]}, **how)

    def json(self, *args, **how):
        return json.loads(self.run(*args, "--format", "json", **how).stdout)

    def call(self, path, token="all", **how):
        return call(self.url + path, TOKENS.get(token), **how)

    def incident(self, kind, repos):
        [found] = [each for each in self.json("incidents") if (each["kind"], each["subject"]["repos"]) == (kind, repos)
                   and each["subject"].get("test", FLAKY) == FLAKY]
        return found


@pytest.fixture
def server(tmp_path):
    team = Team(tmp_path, rules=(), serve=SERVE, sources=[], schedule="every 1h")
    harness.run("scan", two_repositories(tmp_path).file, "--config", team.file, "--now", NOW)
    with serving(team, "--now", NOW) as url:
        wait_for(lambda: 'result="done"} 1' in call(url + "/metrics", TOKENS["all"])[1])
        yield Server(team, url)


def test_each_command_gives_the_same_output_as_on_the_store(store, server, tmp_path):
    log = tmp_path / "job.log"
    log.write_text(f"collecting\nFAILED {FLAKY} - shop timed out\n")
    commands = [["explain", FLAKY], ["explain", "pool:shared"], ["explain", "pr:1001"], ["verdicts"], ["audit"],
                ["verdicts", "--blind", "--since", "2026-01-07"], ["incidents", "--all"], ["quarantine"],
                ["quarantine", "--for", "gtest", "--only"], ["triage", log], ["explain", "nothing of the kind"]]
    for number, command in enumerate(commands):
        status = 2 if command is commands[-1] else 0
        for form in ("json", "text" if number % 2 else "markdown"):
            flags = [*command, "--format", form, "--now", NOW]
            here, there = harness.run(*flags, "--config", server.team.file, status=status), server.run(
                *flags, status=status)
            assert (there.stdout, there.stderr) == (here.stdout, here.stderr) and (here.stdout or status)


def test_actions_and_marks_give_the_same_output_and_name_who_did_them(server):
    id = server.incident("flaky_test", ["acme/shop"])["id"]
    for command in (["incidents", "ack", id], ["incidents", "mute", id, "--for", "2h"], ["incidents", "unmute", id],
                    ["mark", FLAKY, "--as", "flaky", "--repo", "acme/shop"], ["incidents", "resolve", id]):
        here = harness.run(*command, "--config", server.team.file, "--now", NOW, env={"USER": "shop"})
        assert server.run(*command, token="shop").stdout == here.stdout
    [incident] = [each for each in server.json("incidents", "--all") if each["id"] == id]
    assert [(each["action"], each["by"]) for each in incident["actions"][::2]] == [
        (action, "shop") for action in ("ack", "mute", "unmute", "resolve")]
    assert (server.team.file.parent / "flakecast-marks.yaml").read_text().count('by: "shop"') == 2


def test_everyone_sees_an_action_at_once_even_one_made_on_the_store(server):
    id = server.incident("flaky_test", ["acme/shop"])["id"]

    def seen(token):
        return json.loads(server.call(f"/api/incident?id={id}", token)[1])

    versions = [json.loads(server.call("/api/session", "reader")[1])["version"]]
    assert not seen("reader")["acknowledged"] and not seen("shop")["acknowledged"]
    harness.run("incidents", "ack", id, "--config", server.team.file)
    assert seen("reader")["acknowledged"] and seen("shop")["acknowledged"]
    assert server.json("explain", id)["incident"]["acknowledged"] and "acknowledged" in server.run("explain", id).stdout
    assert json.loads(server.call("/api/session", "reader")[1])["version"] not in versions
    server.run("mark", "run:2", "--as", "broken")
    assert json.loads(server.call("/api/run?id=2", "reader")[1])["mended"][0]["verdict"] == "broken"


def test_mistakes_and_addresses_copied_from_the_dashboard(server):
    id = server.incident("flaky_test", ["acme/shop"])["id"]
    assert 'no repository "acme/shp"' in server.call("/api/commands/findings?repo=acme/shp")[1]
    assert server.call("/api/overview?repo=acme/shp")[0] == 404
    assert "server's clock" in server.run("incidents", "ack", id, "--now", "2020-01-01", status=2).stderr
    assert "excludes" in server.run("verdicts", "--rules", server.team.file, status=2).stderr
    server.url += "/#/overview"
    for page, name in ((f"incident?id={id}", id), ("run?id=2&repo=acme%2Fshop", "run:2")):
        assert server.json("explain", f"https://ci.example.com/#/{page}") == server.json("explain", name)


def test_a_mark_for_every_repository_says_so_and_hides_its_words_from_a_confined_token(server):
    said = server.run("mark", FLAKY, "--as", "flaky", "--note", "leaks the vault", "--owner", "vault-team").stdout
    assert "2 repositories" in " ".join(said.split())
    assert "leaks the vault" in server.run("quarantine", "--format", "json").stdout
    for command in (["quarantine"], ["explain", FLAKY], ["verdicts"]):
        shown = server.run(*command, "--format", "json", token="shop").stdout
        assert FLAKY in shown and "vault" not in shown


def operations(server):
    paths = json.loads(server.call("/api/openapi.json", None)[1])["paths"]
    return [(method, path, operation) for path, methods in paths.items() for method, operation in methods.items()]


def closed(schema):
    """So that a member which the description lacks is an error."""
    if isinstance(schema, dict):
        shut = {"additionalProperties": False} if "properties" in schema else {}
        return {**shut, **{key: closed(value) for key, value in schema.items()}}
    return schema


def test_the_description_has_every_route_parameter_and_member(server):
    described = json.loads(server.call("/api/openapi.json", None)[1])
    components = {"components": {"schemas": closed(described["components"]["schemas"])}}
    incident = server.incident("flaky_test", ["acme/shop"])["id"]
    examples = {"q": "unit", "id": incident, "/api/run id": "2", "/api/test name": FLAKY, "/api/job name": "shop-unit",
                "/api/runner name": "shared-1", "/api/pool name": "shared", "for": "1h", "what": FLAKY}
    bodies = {"triage": b'[{"message": "timed out"}]', "records": b'{"run_id": "9", "outcome": "pass"}'}

    def words_after(start, path, body=None):
        return set(re.split(", | and ", server.call(path, body=body)[1].strip().split(start)[1])) - {"none"}

    for method, path, operation in sorted(operations(server)):
        if operation.get("security") is not None:
            assert server.call(path, None, body=b"{}" if method == "post" else None)[0] not in (404, 405)
            continue
        parameters = [described["components"]["parameters"][each["$ref"].split("/")[-1]] if "$ref" in each else each
                      for each in operation.get("parameters", [])]
        query = {each["name"]: examples.get(f"{path} {each['name']}") or examples[each["name"]]
                 for each in parameters if each.get("required")} | ({"as": "flaky"} if path.endswith("/mark") else {})
        body = bodies.get(operation.get("requestBody", {"$ref": ""})["$ref"].split("/")[-1], b"")
        body = body if method == "post" else None
        status, text = server.call(f"{path}?{urllib.parse.urlencode(query)}", body=body)
        assert status == 200, (path, text)
        schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
        for answer in text.splitlines() if path.endswith("/verdicts") else [text]:
            jsonschema.validate(json.loads(answer), {**schema, **components})
        if operation["operationId"].startswith(("view_", "command_")):
            shared = {"format", "width", "colour", "now", "since"}
            assert words_after("it takes ", path + "?other=1", body) == {each["name"] for each in parameters} - shared
    ids = {operation["operationId"] for _, _, operation in operations(server)}
    assert {f"view_{name}" for name in words_after("the views are ", "/api/other")} <= ids
    assert {f"command_{name}" for name in words_after("there are ", "/api/commands/other")} <= ids


def test_a_token_gets_nothing_of_another_repository_through_any_route(server):
    outage = server.incident("runner_outage", ["acme/shop", "acme/vault"])["id"]
    theirs = server.incident("flaky_test", ["acme/vault"])["id"]
    server.run("mark", "vault_rotates", "--as", "flaky", "--note", "of the vault")
    values = ["", FLAKY, "4", "pr:1003", "shared", "_rotates", "unit", "0000001", outage, theirs, "acme/%76ault"]
    answered = set()
    for method, path, operation in operations(server):
        required = [each["name"] for each in operation.get("parameters", []) if each.get("required")]
        for value in values if required else [""]:
            query = "&".join(f"{name}={'1h' if name == 'for' else value}" for name in required)
            query += "&as=flaky" * path.endswith("/mark") + "all=true" * path.endswith("/commands/incidents")
            body = b'[{"message": "timed out"}]' if method == "post" else None
            status, text = server.call(f"{path}?{query}", "shop", body=body)
            assert "vault" not in text.replace(value.replace("%76", "v"), ""), (path, value)
            assert theirs not in text or value == theirs
            if status == 200:
                answered.add(path)
    assert {"/api/overview", "/api/incident", "/api/commands/explain", "/api/commands/quarantine"} <= answered
    assert server.call("/metrics", "shop")[0] == 403 and server.call("/metrics", None)[0] == 401
    assert not any(each.get("actions") for each in server.json("incidents", "--all") if each["id"] in (outage, theirs))
    marks = (server.team.file.parent / "flakecast-marks.yaml").read_text()
    assert marks.count('by: "shop"') == marks.count('repo: "acme/shop"') > 0


@pytest.mark.parametrize("path", ["/api/records", "/api/gate"])
def test_a_token_pushes_only_to_its_repositories(server, path):
    def status(token, **fields):
        record = {"run_id": "9", "job": "shop-unit", "outcome": "pass", **fields}
        return server.call(path, token, body=json.dumps(record).encode())[0]

    assert [status("pusher", repo=repo) for repo in ("acme/shop", "acme/vault", None)] == [200, 403, 403]
    assert server.call("/api/overview", "pusher")[0] == server.call("/api/commands/incidents", "pusher")[0] == 403


def test_a_reading_token_changes_nothing(server):
    id = server.incident("flaky_test", ["acme/shop"])["id"]
    before = server.json("incidents", "--all")
    for method, path, _ in operations(server):
        if method == "post" and not path.endswith("/triage"):
            query = f"?id={id}&for=1h&what={FLAKY}&as=flaky"
            assert server.call(path + query, "reader", body=b"{}")[0] == 403
            assert server.call(path + query, "reader")[0] in (400, 405)
    assert 'the token "reader" may not act' in server.run("incidents", "ack", id, token="reader", status=2).stderr
    assert server.json("incidents", "--all") == before
    assert not (server.team.file.parent / "flakecast-marks.yaml").exists()


def test_explain_keeps_repositories_apart_and_knows_machines_and_commits(tmp_path):
    file = two_repositories(tmp_path).file

    def explain(*args):
        return json.loads(harness.run("explain", *args, file, "--format", "json").stdout)

    both = explain(FLAKY)
    flakes = [(each["repo"], each["flakes"]) for each in (both, *both["elsewhere"])]
    assert flakes == [("acme/shop", 13), ("acme/vault", 7)]
    assert explain(FLAKY, "--repo", "acme/vault")["flakes"] == 7
    assert re.findall(r"In acme/\w+", harness.run("explain", FLAKY, file).stdout) == ["In acme/shop", "In acme/vault"]
    pool = explain("shared")
    assert (pool["about"], pool["faults"], pool["findings"][0]["kind"]) == ("pool", 8, "runner_outage")
    assert (explain("runner:shared-1")["jobs"], explain("0000003shop")["about"]) == (1, "commit")


def test_files_are_served_live(history):
    with serving(None, history.calm(3).file, "--since", "2026-01-05T10:00:00Z") as url:
        def jobs():
            return json.loads(call(url + "/api/summary")[1])["jobs"]
        assert jobs() == 6
        assert history.calm(1).file and wait_for(lambda: jobs() == 9)
        assert "green" in harness.run("explain", "run:6", "--server", url, env={"FLAKECAST_TOKEN": ""}).stdout.lower()
        assert call(url + "/api/commands/mark?what=4&as=flaky", body=b"")[0] == 403


def test_tls(tmp_path):
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes",
                    "-subj", "/CN=flakecast", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem", "-out",
                    "cert.pem"], cwd=tmp_path, check=True, capture_output=True)
    tls = {"certificate": "cert.pem", "key": "key.pem"}
    team = Team(tmp_path, rules=(), serve={"token": TOKENS["all"], "tls": tls})
    env = {"FLAKECAST_TOKEN": TOKENS["all"]}
    with serving(team) as url:
        assert url.startswith("https://")
        assert "certificate" in harness.run("incidents", "--server", url, env=env, status=2).stderr
        trusting = {**env, "SSL_CERT_FILE": str(tmp_path / "cert.pem")}
        history = two_repositories(tmp_path).file
        assert "written" in harness.run("ingest", history, "--server", url, "--format", "json", env=trusting).stdout
    (tmp_path / "key.pem").unlink()
    assert "key.pem: it cannot be used as the key for TLS: No such file" in harness.run(
        "serve", "--config", team.file, "--listen", "127.0.0.1:0", status=2).stderr


def test_slow_clients_and_a_huge_header_hold_nothing_up(history):
    with serving(None, history.calm(3).file) as url:
        address = ("127.0.0.1", int(url.rsplit(":", 1)[1]))
        slow = [socket.create_connection(address) for _ in range(70)]
        for client in slow:
            client.sendall(b"G")
        assert call(url + "/healthz")[0] == 200
        with socket.create_connection(address) as client, pytest.raises(ConnectionError):
            client.sendall(b"GET / HTTP/1.1\r\nX: ")
            for _ in range(300):
                client.sendall(b"a" * 1_000_000)
        with pytest.raises(ConnectionError):  # it is dropped, however steadily it sends
            for _ in range(120):
                slow[0].sendall(b"E")
                time.sleep(0.5)
        slow += [socket.create_connection(address) for _ in range(5)]  # these are still open when the server stops
