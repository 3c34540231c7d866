"""A command's arguments as its own program reads them, with one spelling for each flag."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from mcp_memory.tuples import NamedTuple

# Synonyms are joined by `|`, and the last is the usual name. `=` takes a value; `?` takes one only if it is attached.
# A subcommand adds to the flags of its program.
_GREP = (
    "-e|--regexp= -f|--file= -m= -A= -B= -C= -i|--ignore-case -v|--invert-match -l|--files-with-matches -h"
    " --include= --exclude= --exclude-dir="
)
_NODE = "-g|--global -D|--dev|--save-dev -f|--force --registry= --loglevel="
_KUBERNETES = "-n|--namespace= --context= --kube-context= --kubeconfig= -o|--output= -l|--selector= -A|--all-namespaces"
_COPY = "-t|--target-directory= -T|--no-target-directory -S|--suffix= -f|--force -R|-r|--recursive"
_FLAGS = {
    **dict.fromkeys(("grep", "egrep", "git grep"), _GREP),
    **dict.fromkeys(("cp", "mv", "ln"), _COPY),
    **dict.fromkeys(("chmod", "chown", "df", "du", "ls", "shutdown"), "-h -R|--recursive"),
    **dict.fromkeys(("awk", "gawk"), "-i|--include= -f|--file= -v= -F="),
    **dict.fromkeys(("sed", "gsed"), "-i|-I|--in-place? -e|--expression= -f|--file= -l="),
    **dict.fromkeys(("perl", "ruby"), "-i|--in-place? -e|-E|--expression= -I= -M? -m? -F? -x? -C? -d? -D? -r="),
    "bun": f"{_NODE} -F|--filter= --cwd=",
    "curl": "-o|--output= -d|--data= -H|--header= -X|--request= -u|--user= -k|--insecure -f|--fail -F= -A= -w= -T=",
    "docker": "-H|--host= --context= -f|--force -a|--all",
    "docker build": "-f|--file= -t|--tag=",
    "docker compose": "-f|--file= -p|--project-name= --profile= --env-file= --project-directory=",
    "docker compose down": "-v|--volumes -t|--timeout=",
    "docker compose rm": "-f|--force -v|--volumes",
    "docker compose up": "-d|--detach",
    "docker run": "-v|--volume= -e|--env= -p|--publish= -h|--hostname= -u|--user= -w|--workdir= -d|--detach",
    "fd": "-e|--extension= -t|--type= -E|--exclude= -d|--max-depth= -g|--glob",
    "gh": "-R|--repo= -t|--title= -b|--body= -X|--method=",
    "git": "-C= -c= --git-dir= --work-tree= --no-pager",
    "git add": "-A|--all -f|--force -n|--dry-run -u|--update",
    "git am": "-p= --directory= --exclude=",
    "git apply": "-p= --directory= --exclude= -R|--reverse",
    "git branch": "-d|--delete -f|--force -m|--move",
    "git checkout": "-b= -B= --orphan= -f|--force",
    "git clean": "-f|--force -n|--dry-run -e|--exclude=",
    "git commit": (
        "-n|--no-verify -a|--all -m|--message= -F|--file= -C= -c= -t= -u|--untracked-files? -S|--gpg-sign? -s|--signoff"
    ),
    "git merge": "-m|--message= -s|--strategy= -X=",
    "git mv": "-f|--force -n|--dry-run",
    "git pull": "-r|--rebase -f|--force",
    "git push": "-f|--force -n|--dry-run -d|--delete -u|--set-upstream -o|--push-option=",
    "git rebase": "-i|--interactive -x|--exec= --onto=",
    "git restore": "-s|--source= -S|--staged -W|--worktree",
    "git rm": "-f|--force -n|--dry-run",
    "git stash": "-m|--message= -u|--include-untracked",
    "git switch": "-c|--create= -C= -f|--discard-changes|--force",
    "git tag": "-d|--delete -f|--force -m|--message=",
    "helm": f"{_KUBERNETES} -f|--values= --set= --version= -i|--install",
    "install": f"{_COPY} -m= -o= -g=",
    "kubectl": f"{_KUBERNETES} -f|--filename= -k|--kustomize= -c|--container=",
    "make": "-n|--just-print|--recon|--dry-run -C|--directory= -f|--file= -j|--jobs? -I= -o= -W=",
    "npm": f"{_NODE} -w|--workspace= -C|--prefix=",
    "patch": "-p|--strip= -i|--input= -d|--directory= -o|--output= -r= -F= -z= -B= -C|--dry-run",
    "pip": "-r|--requirement= -e|--editable= -U|--upgrade -i|--index-url= -c|--constraint= -f|--find-links=",
    "pnpm": f"{_NODE} -F|--filter= -C|--dir= -r|--recursive -w|--workspace-root",
    "rg": f"{_GREP} -g|--glob= -t|--type= -T=",
    "rm": "-f|--force -R|-r|--recursive",
    "rsync": "-n|--dry-run -e= -f= --exclude= --include= -r|--recursive -h",
    "sort": "-o|--output= -k= -t= -h",
    "tar": "-x|--get|--extract -C|--directory= -f|--file= -h",
    "touch": "-r= -d= -t= -h",
    "truncate": "-s|--size= -r=",
    "turbo": "-F|--filter= --dry|--dry-run",
    "unzip": "-d= -l|-t|-p|--dry-run",
    "wget": "-O|--output-document|--output= -P= -o=",
    "xargs": (
        "-I|-J= -i|--replace? -n|--max-args= -P|--max-procs= -L|--max-lines= -d|--delimiter= -E= -s= -a|--arg-file="
    ),
    "yarn": f"{_NODE} --cwd=",
}
_CUSTOMARY = "-f|--force -r|--recursive"  # for a program that is not listed
_WORDS_AFTER_ONE_DASH = ("find", "go", "gofmt", "goimports", "terraform", "terragrunt", "tofu")
_HAND_ON_FLAGS = ("bun", "npm", "pnpm", "yarn")  # what follows `--` are a script's flags
_MAX_CUSTOMARY_LETTERS = 4  # more are likely one long flag, as in `-force`
_REHEARSALS = ("--help", "--dry-run", "--dryrun", "--what-if")
_SWITCHED_OFF = ("false", "none", "0")


class Argument(NamedTuple):
    flag: str  # empty for an operand
    value: str = ""
    is_open: bool = False  # the flag is not known, so the next word may be its value


class _Flag(NamedTuple):
    name: str
    takes: str


class Arguments(list[Argument]):
    @property
    def operands(self) -> list[str]:
        return self.values("")

    def values(self, *flags: str) -> list[str]:
        return [argument.value for argument in self if argument.flag in flags]

    def has(self, *flags: str) -> bool:
        return any(value.lower() not in _SWITCHED_OFF for value in self.values(*flags))

    @property
    def only_rehearse(self) -> bool:
        """Whether they ask for help or for a dry run. Before a value, -h is more likely a host."""
        return self.has(*_REHEARSALS) or self[-1:] == [Argument("-h", is_open=True)]


@cache
def _table(spelled: str) -> dict[str, _Flag]:
    table: dict[str, _Flag] = {}
    for entry in spelled.split():
        names = entry.rstrip("=?").split("|")
        takes = entry[-1] if entry[-1] in "=?" else ""
        table |= dict.fromkeys(names, _Flag(names[-1], takes))
    return table


def read(program: str, words: Sequence[str]) -> Arguments:
    """`words` are those after the program's name."""
    known = _table(_FLAGS.get(program, _CUSTOMARY))
    command = program
    found = Arguments()
    rest = iter(words)
    for word in rest:
        if word == "--":
            if program not in _HAND_ON_FLAGS:
                found.extend(Argument("", operand) for operand in rest)
        elif word.startswith("-") and word != "-":
            found.extend(_flags_in(program, word, known, rest))
        else:
            found.append(Argument("", word))
            if f"{command} {word}" in _FLAGS:
                inherited = {} if command == "git" else known
                command = f"{command} {word}"
                known = inherited | _table(_FLAGS[command])
    return found


def _flags_in(program: str, word: str, known: dict[str, _Flag], rest: Iterator[str]) -> Iterator[Argument]:
    name, equals, value = word.partition("=")
    if name in ("-help", "-dry-run") or (program in _WORDS_AFTER_ONE_DASH and len(name) > len("-h")):
        name = "--" + name.lstrip("-")
    is_one_word = program not in _FLAGS and not re.fullmatch(rf"-[a-zA-Z]{{1,{_MAX_CUSTOMARY_LETTERS}}}", word)
    if not name.startswith("--") and not is_one_word:
        yield from _letters_in(word, known, rest)
    elif name not in known:
        yield Argument(name, value, is_open=not equals and not name.startswith("--no-"))
    elif known[name].takes == "=" and not equals:
        yield Argument(known[name].name, next(rest, ""))
    else:
        yield Argument(known[name].name, value)


def _letters_in(word: str, known: dict[str, _Flag], rest: Iterator[str]) -> Iterator[Argument]:
    """`-am text` holds two flags, but `-uno` is one with its value."""
    for end, letter in enumerate(word[1:], 2):
        flag = known.get(f"-{letter}")
        if flag is None:
            yield Argument(f"-{letter}", is_open=end == len(word))
        elif not flag.takes:
            yield Argument(flag.name)
        else:
            value = word[end:].removeprefix("=")
            if not value and flag.takes == "=":
                value = next(rest, "")
            yield Argument(flag.name, value)
            return
