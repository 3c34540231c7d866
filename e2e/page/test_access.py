def test_without_the_token_or_from_another_origin_nothing_is_answered(page):
    address, token = page.url.split("?token=")
    other = page.context.browser.new_page()
    assert other.goto(address).status == 403
    # The same server under its other name is another origin to a browser.
    other.goto(address.replace("127.0.0.1", "localhost"))
    attempt = "([url, token]) => fetch(url, {headers: {'X-Token': token}}).then(r => r.status, () => 'refused')"
    assert other.evaluate(attempt, [f"{address}api/notes", token]) == "refused"
