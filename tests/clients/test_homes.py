from importlib import import_module
from pathlib import Path

import pytest

from mcp_memory import clients


@pytest.mark.parametrize(
    ("name", "variable", "hook_file", "transcript"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", "settings.json", "projects/a/b.jsonl"),
        ("codex", "CODEX_HOME", "hooks.json", "sessions/2026/rollout-a.jsonl"),
        ("copilot", "COPILOT_HOME", "hooks/mcp-memory-copilot.json", "session-state/a/events.jsonl"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json", ".gemini/tmp/a/chats/b.jsonl"),
    ],
)
def test_hooks_and_transcripts_follow_a_moved_home(monkeypatch, tmp_path, name, variable, hook_file, transcript):
    monkeypatch.setenv(variable, str(tmp_path))
    (tmp_path / transcript).parent.mkdir(parents=True)
    (tmp_path / transcript).write_text("{}")
    client = clients.load(name)
    assert list(map(Path, client.user_wiring().hook_files)) == [tmp_path / hook_file]
    assert list(map(Path, import_module(client.transcript_reader).READER.usual_files())) == [tmp_path / transcript]
