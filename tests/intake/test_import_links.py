import pytest

from tests.intake.test_import_write_ups import run

DIARY = "# Diary\nThe spare key lies under the mat.\n"
GRAPH = '{"name": "Diary", "entityType": "Fact", "observations": ["The spare key lies under the mat"]}\n'


def link(project, name, target):
    place = project.root / name
    place.parent.mkdir(parents=True, exist_ok=True)
    place.symlink_to(target)


@pytest.mark.parametrize(
    ("name", "given"),
    [
        (".serena/memories/diary.md", None),
        (".serena/memories/diary.md", ".serena/memories"),
        (".serena/memories/diary.md", ".serena/memories/diary.md"),
        (".claude/agent-memory/reviewer/diary.md", ".claude/agent-memory"),
        (".claude/memory/MEMORY.md", ".claude/memory"),
        ("docs/adr/diary.md", "docs/adr"),
        ("USER.md", "."),
        ("memory.jsonl", "memory.jsonl"),
    ],
)
def test_a_link_out_of_the_repository_is_named_and_not_read(project, tmp_path_factory, name, given):
    outside = tmp_path_factory.mktemp("outside") / name.rpartition("/")[2]
    outside.write_text(GRAPH if name.endswith(".jsonl") else DIARY)
    link(project, name, outside)
    [result] = run(project, given and project.root / given)
    assert result.outcome == "omitted"
    assert "link" in result.reason


def test_a_linked_folder_is_read_only_by_its_real_path(project, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / ".serena"
    (outside / "memories").mkdir(parents=True)
    (outside / "memories/diary.md").write_text(DIARY)
    link(project, ".serena", outside)
    assert [result.outcome for result in run(project)] == ["omitted"]
    assert [result.outcome for result in run(project, outside / "memories")] == ["new"]


@pytest.mark.parametrize(("target", "outcome"), [("diary.md", "new"), (".env", "omitted"), (".git/diary", "omitted")])
def test_a_link_is_followed_only_to_a_file_of_the_repository(project, target, outcome):
    project.write(".gitignore", ".env\n")
    project.write(target, DIARY)
    link(project, ".serena/memories/diary.md", project.root / target)
    assert [result.outcome for result in run(project)] == [outcome]


def test_the_repository_itself_may_be_reached_by_a_link(project, tmp_path_factory):
    project.write(".gitignore", ".serena\n")
    project.write(".serena/memories/diary.md", DIARY)
    way_in = tmp_path_factory.mktemp("outside") / "way"
    way_in.symlink_to(project.root)
    assert [result.outcome for result in run(project, way_in / ".serena/memories")] == ["new"]
