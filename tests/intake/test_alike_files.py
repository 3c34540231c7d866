"""A text that names no path goes where the files are that read like it."""

import pytest

from mcp_memory.curator import Curator
from mcp_memory.repo.repo import Repo

WORDS = {
    "backend": "func settleInvoice(ledger) { refund }",
    "frontend": "const tooltip = useHover(sidebar)",
    "mobile": "fun vibrate(gesture)",
}
FILLER = "Nothing else was wrong with it. " * 30


def scope_of(project, text, folders=WORDS, files=10):
    for folder, code in folders.items():
        for number in range(files):
            project.write(f"{folder}/part{number}.code", f"{code} shared\n")
    project.write("docs/solutions/lesson.md", text + "\n")
    project.commit()
    [result] = Curator(Repo(str(project.root))).import_from(None, None, True)
    return " ".join(result.scope)


@pytest.mark.parametrize(
    ("text", "scope"),
    [
        (f"# Invoices are settled twice\nA refund must lock the ledger first. {FILLER}", "backend"),
        (f"# Tooltips flicker\nHovering over the sidebar opens them. {FILLER}", "frontend"),
        (f"# Write short commit messages\n{FILLER}", "."),
        (f"# Shared things\n{FILLER}", "."),
        (f"# Invoices are settled twice\nThis holds across the codebase. {FILLER}", "."),
        ("# Invoices are settled twice\nmobile/part1.code shows it. A refund must lock the ledger.", "mobile backend"),
    ],
)
def test_the_scope_is_where_the_alike_files_agree(project, text, scope):
    assert scope_of(project, text) == scope


def test_a_few_alike_files_set_no_scope(project):
    assert scope_of(project, f"# Invoices are settled twice\n{FILLER}", files=3) == "."


def test_a_folder_with_all_the_code_is_no_narrower_than_the_root(project):
    assert scope_of(project, f"# Invoices are settled twice\n{FILLER}", {"src": WORDS["backend"]}) == "."
