"""The review page's server, and a browser to look at it."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from tests.support.project import COMMAND, Project

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def review_page(project: Project, *flags: str) -> Iterator[str]:
    """Yields the address, with its token."""
    command = [*COMMAND, "ui", "--no-browser", *flags]
    with subprocess.Popen(command, cwd=project.root, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()
