"""Each shortcut gives what Scrapy's own code gives."""

from types import SimpleNamespace

import pytest
from pydispatch import dispatcher
from scrapy import Request
from scrapy.core.downloader.middleware import DownloaderMiddlewareManager
from scrapy.http import Headers, Response
from scrapy.signalmanager import SignalManager

from crawler.net import shortcuts
from crawler.net.raw_headers import header_of, headers_from

URL = "http://site.test/"
REQUEST, OTHER_REQUEST = Request(URL), Request(f"{URL}other")
RESPONSE, OTHER_RESPONSE = Response(URL), Response(f"{URL}other")


def middleware(seen, name, answer, is_async):
    def process(request, response=None):
        seen.append((name, response))
        return response if answer == "the same" else answer

    async def process_later(request, response=None):
        return process(request, response)

    return process_later if is_async else process


def finish(coroutine):
    """None of these waits for anything."""
    try:
        coroutine.send(None)
    except StopIteration as stop:
        return stop.value
    except Exception as error:
        return type(error)


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("answer", ["the same", None, OTHER_REQUEST, OTHER_RESPONSE, 0])
@pytest.mark.parametrize("stage", ["request", "response"])
def test_middlewares_are_called_as_scrapy_calls_them(stage, answer, is_async):
    async def download(request):
        return RESPONSE

    def outcome(run):
        seen, chain = [], DownloaderMiddlewareManager(crawler=object())
        for name, each in enumerate(["the same", answer, "the same"]):
            chain.methods[f"process_{stage}"].append(middleware(seen, name, each, is_async))
        arguments = (REQUEST, download) if stage == "request" else (RESPONSE, REQUEST)
        return finish(run(chain, *arguments)), seen

    ours = outcome(getattr(shortcuts, f"_pass_{stage}"))
    assert ours == outcome(getattr(DownloaderMiddlewareManager, f"_process_{stage}"))
    assert len(ours[1]) >= 2


@pytest.mark.parametrize("any_signal", [False, True])
@pytest.mark.parametrize("any_sender", [False, True])
def test_every_receiver_hears_its_signal(any_signal, any_sender):
    def receive(value):
        return value

    def send():
        return shortcuts._send_if_heard(crawler, signals.send_catch_log, signal, value=1)

    crawler, signal = SimpleNamespace, object()
    signals = SignalManager(crawler)
    assert send() == []
    wanted = dispatcher.Any if any_signal else signal, dispatcher.Any if any_sender else crawler
    dispatcher.connect(receive, *wanted)
    try:
        assert send() == [(receive, 1)]
    finally:
        dispatcher.disconnect(receive, *wanted)


def test_headers_are_built_and_read_as_scrapy_does():
    pairs = [(b"etag", b'"\xe9"'), (b"SET-COOKIE", b"a"), (b"X-Empty", b""), (b"Set-Cookie", b"b")]
    assert headers_from(pairs) == Headers(pairs)
    response = Response(URL, headers=[*pairs, (b"X-None", None)])
    names = ("ETag", "set-cookie", "X-Empty", "X-None", "Age")
    assert [header_of(response, name) for name in names] == ['"é"', "b", "", None, None]
