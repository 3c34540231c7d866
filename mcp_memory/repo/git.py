"""Every question that the product asks git. None changes the repository or uses the network.

Paths are relative to the folder that git runs in, in Unicode NFC. Each method may raise `GitFailed`.
"""

import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence

from mcp_memory.errors import GitFailed, GitUnavailable
from mcp_memory.repo import hunks
from mcp_memory.repo.git_runner import GitRunner, split_paths
from mcp_memory.repo.scope import join, nfc
from mcp_memory.tuples import NamedTuple

_WHOLE_HISTORY_SECONDS = 120  # only for commands that a person waits for
_MAX_ARGUMENT_CHARS = 20_000  # Windows allows a command line of 32,767
_USUAL_BRANCHES = ("main", "master", "trunk")
_NAMES = ("--name-only", "--no-renames", "--relative", "-z")
_RENAMES = ("--name-status", "--diff-filter=RD", "--relative", "-z")


class Departure(NamedTuple):
    """A file that a change took away from its path."""

    old: str
    new: str | None  # None if it was deleted


class Commit(NamedTuple):
    id: str
    day: str
    message: str


class Git(GitRunner):
    def inside(self, folder: str) -> "Git":
        """For a submodule."""
        return Git(os.path.join(self._folder, folder))

    # The repository and its settings

    def create(self) -> None:
        """Make the folder a repository, with none of the user's templates."""
        self._output("init", "--quiet", "--template=")

    def check_access(self) -> None:
        """Raises `GitFailed` if git will not work here, as in a repository that another user owns."""
        self._output("rev-parse", "--git-dir")

    def config_files(self) -> set[str]:
        """The files that git has read settings from, absolute or from the top of the working tree."""
        origins = self._text("config", "--list", "--name-only", "--show-origin", "-z").split("\0")[0::2]
        return {origin.removeprefix("file:") for origin in origins if origin.startswith("file:")}

    def is_set(self, key: str) -> bool:
        return self._line("config", "--type=bool", key) == "true"

    def path_setting(self, key: str) -> str | None:
        return self._line("config", "--type=path", key)

    def user_name(self) -> str | None:
        return self._line("config", "user.name")

    def submodules(self) -> list[str]:
        entries = self._text("config", "-z", "--file=.gitmodules", "--get-regexp", r"^submodule\..*\.path$", ok=(0, 1))
        return [nfc(entry.partition("\n")[2]) for entry in entries.split("\0") if entry]

    def worktrees(self) -> list[str]:
        """Their absolute paths, this one's included."""
        lines = self._text("worktree", "list", "--porcelain").splitlines()
        return [line.removeprefix("worktree ") for line in lines if line.startswith("worktree ")]

    # Branches and commits

    def head_ref(self) -> str | None:
        """Such as `refs/heads/main`; None on a detached HEAD."""
        return self._line("symbolic-ref", "-q", "HEAD")

    def head_commit(self) -> str | None:
        return self._line("rev-parse", "-q", "--verify", "HEAD")

    def merge_head(self) -> str | None:
        """The other side of a merge that is under way."""
        return self._line("rev-parse", "-q", "--verify", "MERGE_HEAD")

    def empty_tree(self) -> str:
        return self._text("hash-object", "-t", "tree", "--stdin").strip()

    def default_branches(self) -> Sequence[str]:
        """The one that the remote names; without one, the usual names."""
        ref = self._line("symbolic-ref", "-q", "refs/remotes/origin/HEAD")
        return [ref.removeprefix("refs/remotes/origin/")] if ref else _USUAL_BRANCHES

    def has_reached_head(self, commit: str) -> bool:
        """False also for a commit that this repository does not have."""
        known = self._line("rev-parse", "-q", "--verify", "--end-of-options", f"{commit}^{{commit}}")
        return known is not None and self._line("merge-base", known, "HEAD") == known

    def existing_refs(self, refs: Sequence[str]) -> list[str]:
        listed = self._text("for-each-ref", "--format=%(refname)", *refs).split()
        return [ref for ref in refs if ref in listed]

    def fork_point(self, base: str) -> str:
        return self._text("merge-base", "--end-of-options", base, "HEAD").strip()

    def is_shallow(self) -> bool:
        return self._line("rev-parse", "--is-shallow-repository") == "true"

    def latest_commits(self, count: int) -> list[Commit]:
        """Newest first. Merges are left out, and so are first commits, which seem to add every file."""
        if not self.head_commit():
            return []
        options = (f"--max-count={count}", "--min-parents=1", "--max-parents=1", "-z", "--format=%H %as %B")
        rows = self._output("log", *options, "HEAD", "--").decode(errors="replace").split("\0")
        return [Commit(*row.split(" ", 2)) for row in rows if row]

    def changed_by(self, commits: Iterable[str]) -> dict[str, list[str]]:
        request = "".join(f"{commit}\n" for commit in commits)
        output = self._output("log", "--no-walk", "--stdin", "--format=%x00%x01%H", *_NAMES, stdin=request)
        rows = map(split_paths, output.split(b"\0\x01")[1:])
        return {commit: paths for commit, *paths in rows}

    # Files

    def files(self) -> list[str]:
        """Tracked and untracked, but not ignored. A nested checkout is left out."""
        return [path for path in self._paths("ls-files", "-z", "-co", "--exclude-standard") if not path.endswith("/")]

    def left_off_disk(self) -> list[str]:
        """The tracked files that a sparse checkout omits."""
        return [row.removeprefix("S ") for row in self._paths("ls-files", "-z", "-t") if row.startswith("S ")]

    def tracked_files(self) -> list[str]:
        return self._paths("ls-files", "-z")

    def untracked_files(self, *below: str) -> list[str]:
        return self._paths("ls-files", "-z", "-o", "--exclude-standard", "--", *_literal(below))

    def ignored_files_below(self, folder: str) -> list[str]:
        """In each folder whose path ends with `folder`."""
        return self._paths("ls-files", "-z", "-oi", "--exclude-standard", "--", f":(glob)**/{folder}/**")

    def unstaged_files(self) -> list[str]:
        """Those that are new, changed or deleted, compared with the staging area."""
        return self._paths("ls-files", "-z", "-mo", "--exclude-standard")

    def files_at(self, commit: str | None, below: Iterable[str]) -> set[str]:
        """In a commit; without one, in the staging area."""
        command = ["ls-tree", "-r", "-z", "--name-only", commit] if commit else ["ls-files", "-z"]
        return {path for batch in _batches(below) for path in self._paths(*command, "--", *batch)}

    def left_out(self, below: str) -> dict[str, str]:
        """The blob of each regular file that a sparse checkout has not written."""
        found = {}
        for row in self._paths("ls-files", "-z", "-t", "--stage", "--", *_literal([below])):
            details, _, path = row.partition("\t")
            tag, mode, blob, _ = details.split()
            if tag == "S" and mode.startswith("100"):
                found[path] = blob
        return found

    def ignored(self, paths: Iterable[str], even_if_tracked: bool = False) -> set[str]:
        # The `./` keeps a name that starts with a colon from being read as a pathspec.
        request = "".join(f"./{path}\0" for path in paths)
        options = ["--no-index"] if even_if_tracked else []
        answer = self._output("check-ignore", "-z", "--stdin", *options, stdin=request, ok=(0, 1))
        return {path.removeprefix("./") for path in split_paths(answer)}

    def files_with_words(
        self, words: Sequence[str], below: Iterable[str], directly_in: Iterable[str], leaving_out: Iterable[str]
    ) -> list[str]:
        """The text files that hold any of `words`. `leaving_out` are git's own patterns."""
        places = _literal(below)
        for folder in directly_in:
            escaped = re.sub(r"[*?\[\]\\]", r"\\\g<0>", folder)
            places.append(":(glob)" + join(escaped, "*"))
        places += [f":(exclude){pattern}" for pattern in leaving_out]
        patterns = [f"-e{word}" for word in words]
        return self._paths("grep", "--untracked", "-IFwlz", *patterns, "--", *places, ok=(0, 1))

    def files_of_types_with(self, words: Iterable[str], suffixes: Iterable[str]) -> list[str]:
        places = [f"*{suffix}" for suffix in suffixes]
        return self._paths("grep", "--untracked", "-IFwlz", *(f"-e{word}" for word in words), "--", *places, ok=(0, 1))

    # Content

    def content_at(self, commit: str, path: str) -> bytes:
        return self._output("cat-file", "blob", f"{commit}:./{path}")

    def contents(self, blobs: Iterable[str]) -> dict[str, bytes]:
        """Those that a partial clone has not downloaded are left out."""
        request = "".join(f"{blob}\n" for blob in blobs)
        if not request:
            return {}
        options = ("--objects", "--no-object-names", "--no-walk", "--missing=allow-any", "--ignore-missing")
        present = self._text("rev-list", *options, "--stdin", stdin=request)
        output = io.BytesIO(self._output("cat-file", "--batch", stdin=present))
        found = {}
        while header := output.readline():
            blob, _, size = header.decode().split()
            found[blob] = output.read(int(size))
            output.readline()
        return found

    def blobs_named(self, names: Iterable[str]) -> dict[str, tuple[str, bytes]]:
        """The id and content of each that git has. A name is a blob's id, or `COMMIT:./PATH`."""
        asked = [name for name in dict.fromkeys(names) if name.isprintable() and "../" not in name]
        if not asked:
            return {}
        output = io.BytesIO(self._output("cat-file", "--batch", stdin="".join(f"{name}\n" for name in asked)))
        found = {}
        for name in asked:
            if header := re.fullmatch(rb"([0-9a-f]+) (\w+) (\d+)\n", output.readline()):
                content = output.read(int(header[3]) + 1)[:-1]
                if header[2] == b"blob":
                    found[name] = header[1].decode(), content
        return found

    def in_head(self, paths: Iterable[str]) -> set[str]:
        """Those of `paths`, files or folders, that the current commit has."""
        wanted = set(paths)
        found: set[str] = set()
        for batch in _batches(wanted):
            found.update(self._paths("ls-tree", "-z", "-t", "--name-only", "HEAD", "--", *batch))
        return found.intersection(map(nfc, wanted))

    def staged_blobs(self) -> dict[str, str]:
        found = {}
        for row in self._paths("ls-files", "-z", "--stage"):
            details, _, path = row.partition("\t")
            found[path] = details.split()[1]
        return found

    def blobs_of(self, absolute_paths: Sequence[str]) -> list[str]:
        """The names that git would give these files' content."""
        request = "".join(f"{path}\n" for path in absolute_paths)
        return self._text("hash-object", "--stdin-paths", stdin=request).split()

    # Changes

    def changed_since(self, commit: str, *below: str) -> list[str]:
        """The tracked files in which the working tree differs from `commit`."""
        if not below:
            return self._paths("diff", *_NAMES, commit, "--")
        return [path for batch in _batches(below) for path in self._paths("diff", *_NAMES, commit, "--", *batch)]

    def changed_between(self, old: str, new: str) -> list[str]:
        return self._paths("diff", *_NAMES, old, new, "--")

    def hunks(self, blob: str, path: str) -> list[hunks.Hunk]:
        """From a blob to a file of the working tree, whitespace aside."""
        options = ("-U0", "--inter-hunk-context=0", "-w", "--histogram", "--text", "--no-ext-diff", "--no-textconv")
        return hunks.parse(self._text("diff", *options, blob, "--", *_literal([path])))

    def versions_since(self, day: str, path: str) -> list[str]:
        """The blobs that a file has been, oldest first."""
        options = (f"--since={day}", "--reverse", "--format=", "--raw", "--no-abbrev", "--no-renames")
        return _blobs_in(self._text("log", *options, "--", *_literal([path])))

    def versions_anywhere(self, path: str, glob: str) -> list[str]:
        """The blobs that a file, or one that matches `glob`, has been on any branch, newest first."""
        options = ("--all", "--full-history", "-m", "--format=", "--raw", "--no-abbrev", "--no-renames")
        return _blobs_in(self._text("log", *options, "--", *_literal([path]), f":(glob){glob}"))

    def raw_diff(self, *sides: str, index_file: str | None = None) -> bytes:
        """Modes, blobs and paths, for `repo.changes` to read."""
        command = ("diff", "--raw", "-z", "--no-abbrev", "--relative", "--ignore-submodules=dirty")
        try:
            return self._output(*command, "-M", *sides, "--", seconds=_WHOLE_HISTORY_SECONDS, index_file=index_file)
        except GitUnavailable:
            raise
        except GitFailed:
            # In a partial clone, as for `departures`.
            return self._output(*command, "-M100%", *sides, "--", index_file=index_file)

    def committed_since(self, day: str) -> list[str]:
        return self._paths("log", f"--since={day}", "--format=", *_NAMES)

    def ever_added(self, refs: Sequence[str], below: str) -> list[str]:
        return self._paths("log", "--format=", "--diff-filter=A", *_NAMES, *refs, "--", *_literal([below]))

    def ever_deleted(self, paths: Sequence[str]) -> list[str]:
        """The files at or below `paths` that a commit or the working tree has removed."""
        options = ("--diff-filter=D", *_NAMES)
        found = []
        for batch in _batches(paths):
            in_history = self._output("log", "--format=", *options, "--", *batch, seconds=_WHOLE_HISTORY_SECONDS)
            found += split_paths(in_history)
            found += self._paths("diff", "HEAD", *options, "--", *batch)
        return found

    def commits_of_lines(self, path: str) -> dict[int, str]:
        """The commit that last changed each line of a file's working copy. Lines not yet committed are left out."""
        # The repository's own settings must not start a program, or name a list of commits that is missing.
        options = ("--porcelain", "-w", "-M", "--no-textconv", "--no-ignore-revs-file")
        output = self._output("blame", *options, "--", path, seconds=_WHOLE_HISTORY_SECONDS)
        headers = re.findall(rb"(?m)^([0-9a-f]{40,64}) \d+ (\d+)", output)
        return {int(line): commit.decode() for commit, line in headers if commit.strip(b"0")}

    def times_emptied(self, path: str) -> int:
        """How often a file was deleted, or a folder lost its last file, on the branch's own line of commits."""
        options = ("--reverse", "--first-parent", "-m", "--no-renames", "--name-status", "--diff-filter=AD")
        output = self._output(
            "log", "--format=%x01", *options, "--", f":(literal){path}", seconds=_WHOLE_HISTORY_SECONDS
        )
        files = 0
        times = 0
        for commit in output.split(b"\x01")[1:]:
            files += commit.count(b"\nA\t") - commit.count(b"\nD\t")
            if files == 0:
                times += 1
        return times

    def days_first_committed(self, below: str) -> dict[str, str]:
        options = ("--format=%x01%as", "--diff-filter=A", *_NAMES)
        found = {}
        for commit in self._output("log", *options, "--", *_literal([below])).split(b"\x01")[1:]:
            day, *paths = split_paths(commit)
            found.update(dict.fromkeys(paths, day))
        return found

    def last_commit_touching(self, paths: Iterable[str], up_to: str = "HEAD") -> str | None:
        """Of very many paths, the last to touch some of them."""
        for batch in _batches(paths):
            if commit := self._line("log", "-1", "--format=%H", up_to, "--", *batch):
                return commit
        return None

    def departures(self, commit: str | None) -> list[Departure]:
        """The files that a commit renames or deletes; without one, that the staging area does."""
        command = ["show", "--format=", "--first-parent", commit] if commit else ["diff", "--cached"]
        try:
            fields = iter(self._paths(*command, "-M", *_RENAMES))
        except GitUnavailable:
            raise
        except GitFailed:
            # A partial clone lacks the old content, without which only exact renames can be seen.
            fields = iter(self._paths(*command, "-M100%", *_RENAMES))
        found = []
        for status in fields:
            old = next(fields)
            new = next(fields) if status.startswith("R") else None
            found.append(Departure(old, new))
        return found


def _blobs_in(raw_log: str) -> list[str]:
    changes = re.findall(r"(?m)^:\d+ \d+ (\w+) (\w+)", raw_log)
    return [blob for blob in dict.fromkeys(blob for change in changes for blob in change) if blob.strip("0")]


def _literal(paths: Iterable[str]) -> list[str]:
    return [f":(literal){path or '.'}" for path in paths]


def _batches(paths: Iterable[str]) -> Iterator[list[str]]:
    """Pathspecs, in groups that fit on one command line."""
    batch: list[str] = []
    size = 0
    for pathspec in _literal(paths):
        if batch and size + len(pathspec) > _MAX_ARGUMENT_CHARS:
            yield batch
            batch = []
            size = 0
        batch.append(pathspec)
        size += len(pathspec) + 1
    if batch:
        yield batch
