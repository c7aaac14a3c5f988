import pytest
from histories import History
from postgres_server import Postgres
from team import Team


@pytest.fixture
def history(tmp_path):
    return History(tmp_path)


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request, tmp_path, monkeypatch):
    """Runs a test once on each kind of store. A Team that it makes uses this one."""
    if request.param == "sqlite":
        return tmp_path / "flakecast.db"
    monkeypatch.setattr(Team, "database", request.getfixturevalue("postgres").new_database())
    return Team.database
