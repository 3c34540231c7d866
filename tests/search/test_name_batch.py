import pytest
import yaml

from mcp_memory.repo.git import Git
from mcp_memory.repo.globs import note_scope
from mcp_memory.repo.repo import Repo
from mcp_memory.search import names
from mcp_memory.search.name_batch import NameBatch
from tests.intake.test_import_write_ups import run

CODE = {
    "Makefile": "deploy --dry-run",
    "api/pool.py": "Pool.acquire(take_rows_now) # größe_max",
    "api/notes.md": "only_in_prose",
    "web/cart.ts": "useCart(Cart, total)",
}
NAMES = ["--dry-run", "Pool.acquire", "take_rows", "größe_max", "only_in_prose", "useCart", "Cart.total"]


@pytest.mark.parametrize("expected", [NAMES, NAMES[2:], []])
@pytest.mark.parametrize(
    ("scope", "cited", "found"),
    [
        (".", [], {"--dry-run", "Pool.acquire", "größe_max", "useCart"}),
        ("web", [], {"--dry-run", "useCart"}),
        ("lib", ["api/pool.py"], {"--dry-run", "Pool.acquire", "größe_max"}),
    ],
)
def test_a_batch_finds_what_a_search_finds(project, expected, scope, cited, found):
    for path, text in CODE.items():
        project.write(path, text)
    repo = Repo(str(project.root))
    assert set(names.near(repo, NAMES, note_scope([scope]), cited)) == found
    assert NameBatch(repo, expected).near(NAMES, note_scope([scope]), cited) == found


def test_an_import_anchors_its_notes_without_a_search_for_each(project, monkeypatch):
    subjects = ["rows", "carts", "locks", "mails", "sums", "keys"]
    for subject in subjects:
        project.write(f"{subject}.py", f"def take_{subject}(): ...\n")
        project.write(f"docs/adr/{subject}.md", f"# Take {subject}\nCall `take_{subject}`, not `grab_{subject}`.\n")
    with monkeypatch.context() as patch:
        patch.setattr(Git, "files_with_words", lambda *_: pytest.fail("git was asked to search"))
        run(project)
    written = [path.read_text("utf-8") for path in project.local.rglob("*take-*.md")]
    anchors = [yaml.safe_load(text.split("---")[1])["anchors"] for text in written]
    assert sorted(anchors) == sorted([f"take_{subject}"] for subject in subjects)
