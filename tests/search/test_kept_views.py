"""A server reuses a view only while all that it was made from is the same."""

import pytest

from mcp_memory.index.policy import FOR_SERVERS
from mcp_memory.notes.record import Privacy
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import Target
from mcp_memory.search import kept_views
from mcp_memory.search.kept_views import KeptViews
from mcp_memory.search.visibility import Audience, Viewer
from mcp_memory.workspace import Workspace
from tests.support.agent import Clock


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def view(project, clock):
    workspace = Workspace(Repo(str(project.root)), FOR_SERVERS, clock)
    kept = KeptViews()
    yield lambda path, *audience: Viewer(workspace, Audience(*audience), kept).at([Target(path)])
    workspace.close()


def ids(view):
    return [shown.entry.id for shown in view.notes]


def test_a_view_is_reused_until_a_note_is_added(project, view):
    project.note("a", "One.")
    first = view("a/f.py")
    assert view("a/f.py") is first
    added = project.note("a", "Two.")
    assert added in ids(view("a/f.py"))


def test_a_note_expires_overnight(project, view, clock):
    note = project.note("a", "Until tonight.", expires=clock.day())
    assert ids(view("a/f.py")) == [note]
    clock.advance(1)
    assert ids(view("a/f.py")) == []


def test_a_stricter_audience_gets_its_own_view(project, view):
    note = project.note("a", "Mine.", privacy="personal")
    assert ids(view("a/f.py", Privacy.PERSONAL)) == [note]
    assert ids(view("a/f.py", Privacy.TEAM)) == []


@pytest.mark.parametrize(("limit", "value"), [("_MAX_VIEWS", 2), ("_MAX_ENTRIES", 1)])
def test_the_oldest_view_makes_room(project, view, monkeypatch, limit, value):
    monkeypatch.setattr(kept_views, limit, value)
    project.note("a", "One.")
    first, second = view("a/1.py"), view("a/2.py")
    view("a/3.py")
    assert view("a/2.py") is second
    assert view("a/1.py") is not first


def test_a_note_filed_in_another_scope_disputes_one_that_is_held(project):
    old = project.note("a", "Use the old pool.")
    with project.serve() as client:
        assert "disputed" not in client.search("a/f.py")
        project.note("b", "Use the new pool.", supersedes=[old])
        assert "disputed" in client.search("a/f.py")
