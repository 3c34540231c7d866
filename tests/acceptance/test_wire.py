"""The server's own reading and writing of its pipes."""

import json
import subprocess
import sys

from tests.support import COMMAND

_HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def request(number, method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}, ensure_ascii=False).encode()


def test_requests_arrive_in_pieces_and_several_at_once(project):
    sent = b"\r\n".join([request(1, "initialize", **_HELLO), request("é", "ping"), request(3, "ping"), b""])
    middle = sent.index("é".encode()) + 1
    with subprocess.Popen(
        [*COMMAND, "serve"], cwd=project.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as server:
        answered = []
        for piece, replies in ((sent[:middle], 1), (sent[middle:], 2)):
            server.stdin.write(piece)
            server.stdin.flush()
            answered += [json.loads(server.stdout.readline())["id"] for _ in range(replies)]
    assert answered == [1, "é", 3]


def test_requests_may_come_from_a_file(project):
    with project.write("requests", request(1, "initialize", **_HELLO)).open("rb") as file:
        done = subprocess.run([*COMMAND, "serve"], cwd=project.root, stdin=file, capture_output=True, check=True)
    assert json.loads(done.stdout)["id"] == 1


def test_a_reply_may_be_longer_than_the_pipe(project):
    project.write("AGENTS.md", "".join(f"## Rule {n}\n\n{'Keep it short. ' * 30}\n\n" for n in range(300)))
    with project.serve() as client:
        assert len(client.search("f.py", max_chars=100_000).text) > 70_000


def test_what_a_library_or_a_child_prints_stays_off_the_wire():
    program = """
import subprocess, sys
from mcp_memory.server import wire
with wire.pipes():
    print("stray", flush=True)
    subprocess.run([sys.executable, "-c", "import sys; print('child read', len(sys.stdin.read()))"])
print(sys.stdin.read())
"""
    done = subprocess.run([sys.executable, "-c", program], input="request", capture_output=True, text=True, check=True)
    assert done.stdout == "request\n"
    assert done.stderr == "stray\nchild read 0\n"
