"""`stats` and the person's quiet lines, against what a real client was seen to send to its model."""

import json
import re
from collections import Counter

import pytest

from e2e.clients.drivers import DRIVERS
from e2e.clients.scene import needs_rigs

pytestmark = needs_rigs
QUESTION = "how are invoices rounded"
UNKNOWN_ERROR = "ImportError: cannot import name ledger from billing"
NEWS = ("1 proposal waiting for you", "this error recalled the note “Pool”", "saved the note “Retry the upload”")
# A rule as a hook writes it: a label, and lines up to a blank one.
RULE_BLOCK = r"(?m)^\[([^\]\s]+):[\d-]+\].*(?:\n(?!</system-reminder>).+)+"


def texts_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)


def proposal(driver):
    return driver.tool("memory_propose", active_file="shop/api/db.py", title="Retry the upload", body="It drops one.")


def test_stats_agrees_with_what_reached_the_model_in_claude_code(stage):
    scene = stage("claude")
    driver = scene.driver
    scene.stand_in("build", f'echo "{UNKNOWN_ERROR}"; exit 1')
    scene.project.write("shop/api/.cursorrules", "# Pools\n- Keep the pool small.\n\n# Names\n- Écris « café ».\n")
    unseen = scene.project.note("docs", "Nobody goes here.", "Unseen")
    write = driver.write(scene.root / "shop/infra/main.tf")
    steps = [
        driver.read(scene.root / "shop/api/db.py"),
        write,
        write,
        driver.shell("terraform apply"),
        driver.shell("pytest shop/jobs"),
        driver.shell("touch fixed"),
        driver.shell("pytest shop/jobs"),
        driver.shell("build"),
        driver.shell("build"),
        driver.tool("memory_search", active_file="shop/api/db.py", query=QUESTION),
        proposal(driver),
    ]
    heard = scene.converse(steps)
    stats = json.loads(scene.project.cli("stats", "--json").stdout)
    sent = "\n\n".join(texts_in(json.loads(heard.requests[-1])["messages"]))

    characters = Counter()
    for block in re.finditer(RULE_BLOCK, sent):
        characters[block[1]] += len(block[0])
    assert {"shop/api/.cursorrules", "shop/infra/.cursorrules"} <= characters.keys()
    assert {line["file"]: line["characters"] for line in stats["pushed"]} == characters

    assert sent.count("Nothing was changed.") == 1
    assert [(line["folder"], line["writes"]) for line in stats["turned_back"]] == [("shop/infra", 1)]
    [guard] = stats["guards"]
    assert guard["blocked"] == sent.count(f"The guard {guard['guard']} ") == 1
    [recall] = stats["recalls"]
    assert recall["failures"] == sent.count("this error has been seen before") == 1
    assert recall["note"] in heard.after(4) and recall["next_passed"] == 1
    assert [(line["error"], line["failures"]) for line in stats["errors"]] == [(UNKNOWN_ERROR, 2)]
    assert sent.count(UNKNOWN_ERROR) == 2
    assert [(line["question"], line["times"]) for line in stats["questions"]] == [(QUESTION, 1)]
    assert sent.count("No match found") == 1
    assert unseen not in sent and unseen in [line["note"] for line in stats["never_shown"]]

    for line in NEWS:
        assert line in heard.events and line not in sent


@pytest.mark.parametrize("client", [name for name in DRIVERS if name != "claude"])
def test_other_clients_count_what_arrives_and_keep_the_persons_lines_from_the_model(stage, client):
    scene = stage(client)
    driver = scene.driver
    steps = [
        driver.shell("rollback && cat shop/infra/main.tf"),
        driver.shell("pytest shop/jobs"),
        proposal(driver),
    ]
    heard = scene.converse(steps)
    stats = json.loads(scene.project.cli("stats", "--json").stdout)
    sent = heard.requests[-1]
    assert ("RULE_infra" in sent) == ("shop/infra/.cursorrules" in [line["file"] for line in stats["pushed"]])
    assert "A person decides" in sent and len(stats["guards"]) == 1
    assert "Use two workers" in sent and len(stats["recalls"]) == 1
    assert "as a candidate" in sent
    assert not [line for line in NEWS if line.partition("“")[0] in sent]
