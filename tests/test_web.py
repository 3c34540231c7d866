import http.client
import json
from urllib.parse import urlsplit

from tests.support.page import review_page


def test_only_this_launchs_page_is_answered(project):
    note = project.note("a", "Body")
    with review_page(project) as address:
        url = urlsplit(address)
        token = url.query.removeprefix("token=")

        def ask(path, body=None, **headers):
            connection = http.client.HTTPConnection(url.netloc)
            headers = {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
            response = connection.getresponse()
            return response.status, response.read().decode()

        assert url.hostname == "127.0.0.1" and ask(f"/?{url.query}")[0] == 200
        assert ask(f"/static/{token}/shell/dom.js")[0] == 200
        assert ask(f"/static/{token}/../app.py")[0] == 404
        decision = {
            "id": note,
            "action": "approve",
            "version": json.loads(ask(f"/api/note?id={note}", x_token=token)[1])["version"],
        }
        refused = [
            ask("/"),
            ask("/static/wrong/main.js"),
            ask("/api/notes"),
            ask("/api/notes", x_token="wrong"),
            ask("/api/notes", x_token=token, host=f"elsewhere.invalid:{url.port}"),
            ask("/api/decide", decision),
            ask("/api/decide", decision, x_token=token, origin="http://elsewhere.invalid"),
        ]
        assert [status for status, _ in refused] == [403] * 7 and "approved" not in project.note_file(note).read_text()
        assert ask("/api/decide", decision | {"action": "write"}, x_token=token)[0] == 400
        assert ask("/api/decide", decision | {"version": "old"}, x_token=token)[0] == 409
        assert ask("/api/decide", decision, x_token=token, origin=f"http://{url.netloc}")[0] == 200
