import pytest

from mcp_memory.shell.calls import MOVES, Shell, may_move
from mcp_memory.shell.parser import parse

_MOVING = {
    Shell.BASH: ["cd api", "make && pushd api", "popd"],
    Shell.POWERSHELL: ["Set-Location api", "set-location -Path api", "Push-Location api", "Pop-Location", "sl api"],
    Shell.CMD: ["CD api", "chdir api"],
}


@pytest.mark.parametrize(("shell", "command"), [(shell, each) for shell in _MOVING for each in _MOVING[shell]])
def test_what_the_parser_takes_for_a_move_is_foreseen(tmp_path, shell, command):
    script = parse(command, str(tmp_path), str(tmp_path), shell)
    assert script.calls[-1].program in MOVES
    assert may_move(command)


@pytest.mark.parametrize("command", ["", "pytest -x", "curl -sL localhost", "sleep 1", "cdk deploy", "Get-Location"])
def test_other_commands_are_not_taken_for_moves(command):
    assert not may_move(command)
