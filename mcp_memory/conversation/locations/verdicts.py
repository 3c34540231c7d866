"""What runners say in their output about which module failed. That one was started, or passed, counts for nothing."""

import os

from mcp_memory.conversation.failures import CUT
from mcp_memory.conversation.locations.modules import Modules
from mcp_memory.shell.calls import resolved
from mcp_memory.shell.selectors import BuildTool
from mcp_memory.text.patterns import LazyPattern
from mcp_memory.tuples import NamedTuple

# Each is matched at the start of a line, and captures a folder.
_FAILED_FOLDER = LazyPattern(
    r"npm (?:error|ERR!) path (.+)"
    r"|Directory: (.+)"  # yarn
    r"|(?:ERROR:? +|\S+: )?command (?:finished with error: command )?\((.+?)\) ",  # turbo
    "npm ",
    "Directory: ",
    "command ",
)
# Each captures a module's name.
_FAILED_MODULE = (
    (BuildTool.NODE, LazyPattern(r"ERR_PNPM_RECURSIVE_\w++\s++(@?[^\s@]++)@", "ERR_PNPM")),
    (BuildTool.NODE, LazyPattern(r"lerna ERR! .{1,200} exited \d++ in '([^']++)'", "lerna")),
    (BuildTool.NODE, LazyPattern(r"(?:✖|❌)[\s>]++nx run ([^\s:]++):", "nx run")),
    (BuildTool.GO, LazyPattern(r"FAIL\s++([\w.~/-]++)\s++(?:[\d.]++s|\[\w++ failed\])", "FAIL")),
    (BuildTool.CARGO, LazyPattern(r"error: could not compile `([\w-]++)`", "could not compile")),
    (BuildTool.CARGO, LazyPattern(r"(?:error: \w++ failed, to rerun pass )?`-p ([\w-]++)", "`-p ")),
    (BuildTool.MAVEN, LazyPattern(r"\[ERROR\] Failed to execute goal .{0,300}?on project ([\w.-]++):", "[ERROR]")),
    (BuildTool.GRADLE, LazyPattern(r"> Task (:\S+):[\w-]++ FAILED", "> Task")),
    (BuildTool.GRADLE, LazyPattern(r"Execution failed for task '(:\S+):[\w-]++'", "Execution failed")),
)
_TURBO_FAILED_TASK = LazyPattern(r"(?<![^\s,])([^\s#,]++)#")
_NX_FAILED_TASK = LazyPattern(r"- ([^\s:]++):\S++$")
_CARGO_COMPILING = LazyPattern(r"(?:Compiling|Checking) ([\w-]++) v\S++ \((.+)\)", "Compiling", "Checking")
_MAKE = LazyPattern(r"g?make(?:\.exe)?(\[\d++\])?: (?:(\*\*\*) |(Entering|Leaving) directory [`'‘](.+)['’])", "make")

_TURBO_PREFIX = LazyPattern(r"((?:@[\w.-]++/)?[\w-]++):[a-z][\w-]*+(?::[\w-]++)*+:(?: |$)")
_PNPM_PREFIX = LazyPattern(r"([\w@./\\-]++) [a-z][\w-]*+(?::[\w-]++)*+[:$](?: |$)")
# vitest and pytest say where they start, and end with a count.
_RUN_START = LazyPattern(r"(?:RUN|DEV) ++v\d\S*+ (.+)|rootdir: ([^,]+)", "RUN", "DEV", "rootdir: ")
_RUN_END = LazyPattern(r"Duration ++\d|=*+ ?(?:\d++ \w++,? |no tests ran )++in \d", "Duration", "in ")
FAILURE = LazyPattern(r"^(?:FAIL|E {3}|Failed$)|\b[1-9]\d*+ (?:failed|errors?)\b|\berror TS\d|ELIFECYCLE")


class OutputLine(NamedTuple):
    text: str  # without a runner's prefix
    folder: str | None  # of the module that printed it, where that is known


class Report(NamedTuple):
    failed: list[str]  # absolute folders
    lines: list[OutputLine]  # without those of modules that did not fail


def read(lines: list[str], folders: list[str], modules: Modules) -> Report:
    reader = _Reader(folders, modules)
    owned = [reader.read(line.strip()) for line in lines]
    failed = list(dict.fromkeys(filter(None, reader.failed)))
    return Report(failed, [line for line in owned if line.folder is None or line.folder in failed])


class _Reader:
    def __init__(self, folders: list[str], modules: Modules) -> None:
        self.failed: list[str | None] = []
        self._folders = folders
        self._modules = modules
        self._running: str | None = None
        self._failed_makes: set[str | None] = set()  # by their depth
        self._crates: dict[str, str] = {}
        self._is_in_nx_summary = False

    def read(self, text: str) -> OutputLine:
        line = self._without_prefix(text) or self._in_run(text)
        if line.folder and FAILURE.search(line.text):
            self.failed.append(line.folder)
        self._read_make(line.text)
        self._read_summary(line.text)
        self._read_verdict(line.text)
        return line

    def _without_prefix(self, text: str) -> OutputLine | None:
        folder = None
        if prefix := _TURBO_PREFIX.match(text):
            folder = self._modules.folder_of(BuildTool.NODE, prefix[1])
        elif prefix := _PNPM_PREFIX.match(text):
            folder = self._package_at(prefix[1])
        if not prefix or not folder:
            return None
        return OutputLine(text[prefix.end() :].strip(), folder)

    def _package_at(self, name: str) -> str | None:
        folder = self._folder(name)
        if folder and os.path.isfile(os.path.join(folder, "package.json")):
            return folder
        return None

    def _in_run(self, text: str) -> OutputLine:
        if start := _RUN_START.match(text):
            self._running = self._folder(start[1] or start[2])
        line = OutputLine(text, self._running)
        if text == CUT or _RUN_END.match(text):
            self._running = None
        return line

    def _read_make(self, text: str) -> None:
        """A make that fails says so before it leaves its folder, which the end of an output still shows."""
        said = _MAKE.match(text)
        if not said:
            return
        depth, is_error, move, folder = said.groups()
        if is_error:
            self._failed_makes.add(depth)
            return
        if move == "Leaving" and depth in self._failed_makes:
            self.failed.append(self._folder(folder))
        self._failed_makes.discard(depth)

    def _read_summary(self, text: str) -> None:
        """turbo and nx end with a list of the tasks that failed."""
        names = []
        if text.startswith("Failed: "):
            names = _TURBO_FAILED_TASK.findall(text)
        elif self._is_in_nx_summary and text.startswith("- "):
            names = _NX_FAILED_TASK.findall(text)
        elif text:
            self._is_in_nx_summary = text == "Failed tasks:"
        self.failed += [self._modules.folder_of(BuildTool.NODE, name) for name in names]

    def _read_verdict(self, text: str) -> None:
        if crate := _CARGO_COMPILING.match(text):
            self._crates[crate[1]] = crate[2]
        if verdict := _FAILED_FOLDER.match(text):
            self.failed.append(self._folder(verdict[verdict.lastindex or 0]))
        for tool, pattern in _FAILED_MODULE:
            if verdict := pattern.match(text):
                self.failed.append(self._module(tool, verdict[1]))

    def _module(self, tool: BuildTool, name: str) -> str | None:
        if tool is BuildTool.CARGO and name in self._crates:
            return self._folder(self._crates[name])
        return self._modules.folder_of(tool, name)

    def _folder(self, name: str) -> str | None:
        for base in self._folders:
            folder = resolved(base, name.strip().replace("\\", "/"))
            if os.path.isdir(folder):
                return folder
        return None
