"""Events repos that are fetched: from a real git repository, and from a stand-in for the Hugging Face Hub."""

import hashlib
import json
import subprocess
from urllib.parse import unquote, urlsplit

import harness
import pytest
from github_server import Answer, serve

NOW = "2026-02-01T00:00:00Z"


def event(run_id):
    return json.dumps({"kernel": "blur", "platform": "linux", "mode": "pr", "run_id": run_id, "result": "success",
                       "finished_at": "2026-01-20T10:00:00Z"})


def runs(records):
    return sorted(int(record["run_id"]) for record in records)


def test_a_git_repository_gives_only_what_is_new(tmp_path, stored):
    repo = tmp_path / "events"

    def commit(files):
        for name, text in files.items():
            (repo / name).parent.mkdir(parents=True, exist_ok=True)
            (repo / name).write_text(text)
        for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Add events"]):
            subprocess.run(["git", "-c", "user.name=CI", "-c", "user.email=ci@example.com", *command],
                           cwd=repo, check=True)

    commit({"2026/01/a b.json": event(1), "2026/01/cut.json": event(2)[:-9], "README.md": "Events", "x.json": "{}"})
    assert runs(stored("events_repo", NOW, 3, git=repo.as_uri())) == [1]
    assert "2026/01/cut.json:1" in stored.output.stdout
    commit({"2026/01/c.json": event(3)})
    assert runs(stored("events_repo", NOW, git=repo.as_uri())) == [1, 3], "the broken file is not read again"


@pytest.fixture
def hub():
    def answer(target, headers):
        url = urlsplit(target)
        if headers["Authorization"] != "Bearer hub-token":
            return Answer(401, X_Error_Code="RepoNotFound")
        if url.path == "/api/datasets/acme/events/tree/main":
            entries = [{"type": "directory", "path": "events"}] + [
                {"type": "file", "path": path, "oid": hashlib.sha1(text.encode()).hexdigest()}
                for path, text in server.files.items()]
            if "cursor" in url.query:
                return Answer(200, entries[2:])
            return Answer(200, entries[:2], Link=f'<{server.url}{target}&cursor=1>; rel="next"')
        if url.path.startswith("/datasets/"):
            return Answer(307, b"", Location="/cache/" + url.path.removeprefix("/datasets/acme/events/resolve/main/"))
        server.downloads.append(unquote(url.path.removeprefix("/cache/")))
        return Answer(200, server.files[server.downloads[-1]].encode())

    server = serve(answer)
    server.files, server.downloads = {"events/1 a.json": event(1), "events/2.json": event(2), "old.json": event(9)}, []
    yield server
    server.shutdown()


def test_a_dataset_gives_only_what_is_new(hub, stored):
    options = {"dataset": "acme/events", "hub_url": hub.url, "token": "hub-token", "folder": "events"}
    assert runs(stored("events_repo", NOW, **options)) == [1, 2]
    hub.files["events/3.json"], hub.downloads = event(3), []
    assert runs(stored("events_repo", NOW, **options)) == [1, 2, 3]
    assert hub.downloads == ["events/3.json"]


def test_a_private_dataset_asks_for_a_token(hub, configured, monkeypatch):
    monkeypatch.delenv("HF_TOKEN", raising=False)
    done = harness.run("scan", *configured("events_repo", dataset="acme/events", hub_url=hub.url), status=3)
    assert "give a token" in done.stderr
