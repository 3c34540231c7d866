"""A conversation in each real client, imported from the transcript that the client itself wrote."""

import pytest

from e2e.clients.drivers import DRIVERS
from e2e.clients.scene import ERROR, needs_rigs
from tests.support import Agent
from tests.support.crashes import holders

pytestmark = needs_rigs
# Made up, and joined here so that no scanner takes this file for a leak.
SECRET = "ghp_" + "Zq81LmT4vXw29KdHs7Rb3NcY6fPg5JuA0eWx"


@pytest.mark.parametrize("client", DRIVERS)
def test_a_real_transcript_is_found_from_its_file_and_keeps_no_secret(stage, client, tmp_path):
    scene = stage(client)
    driver, jobs = scene.driver, scene.root / "shop/jobs"
    scene.stand_in("pytest", f'test -f fixed && exit 0; echo "TimeoutError: {ERROR} for $TOKEN"; exit 1')
    steps = [
        driver.shell(f"cd {jobs} && TOKEN={SECRET} pytest -x"),
        driver.write(jobs / "fixed"),  # a hook turns the first write back
        driver.write(jobs / "fixed"),
        driver.shell(f"cd {jobs} && timeout 60 pytest -q run.py"),
        {"text": f"Lowered the worker count, signing in with {SECRET}."},
    ]
    home = tmp_path / "client-home"
    home.mkdir()
    scene.converse(steps, f"--home={home}", f"--prompt=Repair the nightly export. Use {SECRET} for it.")
    assert holders(home, SECRET)

    done = scene.project.cli("import", "--from", "conversations", str(home))
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Journal entries: 1 added, 1 already known" in done.stdout  # the hooks logged the fix
    agent = Agent(scene.project)
    found = agent.search("shop/jobs/fixed", "nightly export", source="journal")
    assert "Asked: Repair the nightly export." in found
    assert "Edited: shop/jobs/fixed." in found
    assert "Summary: Lowered the worker count" in found
    assert agent.search("shop/jobs/fixed", ERROR, source="journal").text.count("failed, then passed") == 1
    assert "Lowered" not in agent.search("shop/api/db.py", source="journal")
    assert "A command failed in this" not in scene.project.cli("journal").stdout
    agent.close()
    assert holders(scene.root, SECRET) == holders(scene.root, SECRET[4:].lower()) == []
    assert holders(tmp_path / "home", SECRET) == []
    assert "0 added" in scene.project.cli("import", "--from", "conversations", str(home)).stdout
