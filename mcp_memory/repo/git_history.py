"""Questions about the past of one path. They read the whole history, so only commands that a person waits for ask."""

import re

from mcp_memory.repo.git import Git

_SECONDS = 120


class GitHistory(Git):
    def commits_of_lines(self, path: str) -> dict[int, str]:
        """The commit that last changed each line of a file's working copy. Lines not yet committed are left out."""
        # The repository's own settings must not start a program, or name a list of commits that is missing.
        options = ("--porcelain", "-w", "-M", "--no-textconv", "--no-ignore-revs-file")
        output = self._output("blame", *options, "--", path, seconds=_SECONDS)
        headers = re.findall(rb"(?m)^([0-9a-f]{40,64}) \d+ (\d+)", output)
        return {int(line): commit.decode() for commit, line in headers if commit.strip(b"0")}

    def times_emptied(self, path: str) -> int:
        """How often a file was deleted, or a folder lost its last file, on the branch's own line of commits."""
        options = ("--reverse", "--first-parent", "-m", "--no-renames", "--name-status", "--diff-filter=AD")
        output = self._output("log", "--format=%x01", *options, "--", f":(literal){path}", seconds=_SECONDS)
        files = 0
        times = 0
        for commit in output.split(b"\x01")[1:]:
            files += commit.count(b"\nA\t") - commit.count(b"\nD\t")
            if files == 0:
                times += 1
        return times
