"""TLS connections that are kept for a site's next request."""

from collections import Counter

from tests.support.web import hang, raw, reply, rss

FEED = rss(1)
WHOLE = f"HTTP/1.1 200 OK\r\nContent-Length: {len(FEED)}\r\n\r\n{FEED}"


def read_request(call):
    head = b""
    while b"\r\n\r\n" not in head:
        if not (chunk := call.connection.recv(65536)):
            raise ConnectionResetError
        head += chunk
    return head.decode().lower()


def in_turn(heads, tls, first, later):
    """Answers a connection's first request in one way and the rest in another, and never closes."""

    def serve(call):
        call.connection = tls.wrap_socket(call.connection, server_side=True)
        for handler in (first, later, later):
            # Any healthy site may be asked, with a HEAD, whether our network works.
            if (head := read_request(call)).startswith("get "):
                heads.append((call, head))
            handler(call)

    return serve


def hang_up(call):
    raise ConnectionResetError


def test_a_kept_connection_never_costs_a_source(project, web, certify):
    healthy, wrong = raw(WHOLE), reply(status=404)
    # The answers, and how many requests each of the site's connections then carries.
    cases = {
        "healthy": (healthy, healthy, [3]),
        "own options": (healthy, healthy, [2, 1]),
        "hangs up": (healthy, hang_up, [2, 1, 1]),
        "gave up": (healthy, reply(status=408, headers={"Connection": "close"}), [2, 1, 1]),
        "stray bytes": (healthy, raw(f"</rss>{WHOLE}"), [2, 1, 1]),
        "reads no more": (healthy, hang, None),
        "old": (raw(WHOLE.replace("1.1", "1.0", 1)), wrong, [1, 1, 1]),
        "says close": (reply(FEED, headers={"Connection": "close"}), wrong, [1, 1, 1]),
        "longer than it says": (raw(f"{WHOLE}<!-- cached -->"), wrong, [1, 1, 1]),
    }
    heads, urls = {name: [] for name in cases}, {}
    for number, (name, (first, later, _)) in enumerate(cases.items(), 1):
        address = f"127.0.2.{number}"
        site = web.site(address, on_connect=in_turn(heads[name], certify(address), first, later))
        urls[name] = [site.url(f"/{path}", scheme="https") for path in "abc"]
    # The first to be added is the last to be fetched.
    project.run("add", urls["own options"][0], "--insecure", "--header", "Token: secret")
    project.add(*(url for each in urls.values() for url in each if url != urls["own options"][0]))

    project.crawl(CONCURRENT_REQUESTS_PER_DOMAIN=1, CRAWL_FETCH_TIMEOUT=3)

    assert project.sql("SELECT url, last_detail FROM sources WHERE last_error IS NOT NULL") == []
    assert len(project.sql("SELECT id FROM entries")) == 3 * len(cases)
    for name, (_, _, expected) in cases.items():
        carried = list(Counter(id(call) for call, _ in heads[name]).values())
        assert carried == expected or (not expected and carried[0] == 2), name
    assert ["connection: close" in head for _, head in heads["healthy"]] == [False, False, True]
    assert ["secret" in head for _, head in heads["own options"]] == [False, False, True]
