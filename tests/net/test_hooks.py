"""The contract with what our dependencies do not make public. Run it first after an upgrade."""

import ast
import inspect
from pkgutil import resolve_name

import pytest

from tests.support.project import ROOT

ENGINE, SCRAPER = "scrapy.core.engine:", "scrapy.core.scraper:Scraper"
DOWNLOADER = "scrapy.core.downloader:Downloader"
REDIRECTS = "scrapy.downloadermiddlewares.redirect:RedirectMiddleware"
PLAYWRIGHT = "scrapy_playwright.handler:ScrapyPlaywrightDownloadHandler"
ROUTE = "context_name method url headers body encoding spider initial_request_done"
IDLE = "a site whose delay has ended waits five seconds more"
STREAMS = "a stopping comment crawl loses records from its output"
PACE = "fetches are queued twice, and no failure is classified"
MEMORY = "large bodies are outside the memory budget, or never give it back"
REFRESH = "a meta refresh is not followed"
FRAMING = "malformed responses are refused"
OUTPUT = "pipelines and -o get no records"
CHAIN = "scrapy.core.downloader.middleware:DownloaderMiddlewareManager"
SLOWER = "a shortcut is not taken"

# What we call or override, its parameters, and what breaks without it.
FUNCTIONS = [
    (f"{ENGINE}_Slot.add_request", "self request", STREAMS),
    (f"{ENGINE}_Slot.remove_request", "self request", STREAMS),
    ("scrapy.utils.reactor:CallLaterOnce.schedule", "self delay", IDLE),
    (f"{SCRAPER}.start_itemproc_async", "self item response", OUTPUT),
    (f"{SCRAPER}.close_spider_async", "self", "a pipeline that fails as it closes exits 0"),
    (f"{SCRAPER}.handle_spider_error", "self _failure request response", "errors are not logged"),
    (f"{SCRAPER}.enqueue_scrape", "self result request", MEMORY),
    (f"{SCRAPER}.handle_spider_output_async", "self result request response", SLOWER),
    (f"{SCRAPER}._process_spidermw_output_async", "self output response", "no visit is stored"),
    (f"{CHAIN}._process_request", "self request download_func", SLOWER),
    (f"{CHAIN}._process_response", "self response request", SLOWER),
    (f"{DOWNLOADER}._enqueue_request", "self request", PACE),
    (f"{DOWNLOADER}._get_slot", "self request spider", "a plain spider's first request waits"),
    (f"{REDIRECTS}._engine_started", "self", "each crawl warns of a missing Referer middleware"),
    (f"{REDIRECTS}._redirect", "self redirected request reason", REFRESH),
    (f"{REDIRECTS}._redirect_request_using_get", "self request response redirect_url", REFRESH),
    ("aiohttp.client_reqrep:ClientResponse.start", "self connection", FRAMING),
    ("aiohttp.http_parser:HttpPayloadParser.feed_data", "self chunk SEP CHUNK_EXT", FRAMING),
    ("scrapy.commands:BaseRunSpiderCommand._create_crawler", "self spidercls", "crawl fails"),
    ("pydispatch.dispatcher:getAllReceivers", "sender signal", OUTPUT),
    (f"{PLAYWRIGHT}._make_request_handler", f"self {ROUTE}", "a POST cannot be rendered"),
    (f"{PLAYWRIGHT}._apply_page_methods", "self page request spider", "page methods do not run"),
    (
        "scrapy_playwright._utils:_attach_page_event_handlers",
        "page request spider context_name",
        "page event handlers do not run",
    ),
    (
        "scrapy_playwright._utils:_maybe_execute_page_init_callback",
        "page request context_name spider",
        "page init callbacks do not run",
    ),
]

TRIAL = "`scrapy parse` skips request_for"
# Code of theirs, what it must say, and what breaks if it does not.
HABITS = [
    (f"{ENGINE}ExecutionEngine", "self._slot = _Slot(", IDLE),
    (f"{ENGINE}_Slot", "self.nextcall", IDLE),
    (f"{ENGINE}_Slot", "self.closing is not None and not self.inprogress", STREAMS),
    (f"{SCRAPER}.__init__", "self.itemproc", OUTPUT),
    (f"{ENGINE}ExecutionEngine", "self.scraper.enqueue_scrape(result, request)", MEMORY),
    (f"{ENGINE}ExecutionEngine", "self.downloader.needs_backout()", "small feeds wait for large"),
    ("scrapy.core.scraper:Slot", "self.active_size > self.max", "small feeds wait for large"),
    (f"{DOWNLOADER}.fetch", "self.middleware.download_async(", MEMORY),
    (f"{DOWNLOADER}.fetch", "self._enqueue_request", PACE),
    (f"{DOWNLOADER}.fetch", "self.active", "failures are judged before others can answer"),
    (f"{CHAIN}._handle_mw_method", "self._mw_methods_requiring_spider", "no crawl starts"),
    (f"{ENGINE}ExecutionEngine", "await self._slot.nextcall.wait()", SLOWER),
    ("pydispatch.dispatcher:getReceivers", "connections[id(sender)][signal]", "signals are lost"),
    ("scrapy.extensions.feedexport:FeedExporter", "self.slots", "-o is not written through"),
    ("scrapy.extensions.feedexport:FeedSlot", "self.file", "-o is not written through"),
    ("scrapy.extensions.feedexport:FeedExporter", "self.filters[uri_", "item_classes drops items"),
    ("scrapy.commands.parse:Command", 'meta["_callback"] = request.callback', TRIAL),
    ("scrapy.commands.parse:Command", "update_wrapper(callback, cb)", TRIAL),
    ("scrapy.commands.parse:Command", "spidercls.start = start", TRIAL),
    ("scrapy.crawler:Crawler", "await self.engine.start_async()", "the add-on reports nothing"),
    ("scrapy.core.downloader:Slot", "lastseen", "a plain spider's first request waits"),
    (f"{PLAYWRIGHT}.__init__", "signals.engine_started", "it may start a browser with no guard"),
    (f"{PLAYWRIGHT}.__init__", "self.abort_request", "PLAYWRIGHT_ABORT_REQUEST does nothing"),
    (f"{PLAYWRIGHT}.__init__", "self.process_request_headers", "a login leaves its origin"),
    ("aiohttp.client_proto:ResponseHandler", "tail = self._parser.feed_data(data)", FRAMING),
    ("aiohttp.client_proto:ResponseHandler", "self._parser.feed_eof()", FRAMING),
    (
        "scrapy.downloadermiddlewares.cookies:_is_public_domain",
        "_split_domain(domain)",
        "COOKIES_ENABLED downloads the public suffix list",
    ),
    ("aiohttp.http_writer:StreamWriter", "self._protocol.transport", "a Latin-1 ETag is mangled"),
    ("aiohttp:BaseConnector.connect", "await self._create_connection(req,", "proxies are bypassed"),
    ("aiohttp:BaseConnector.connect", "await self._get(key,", "a POST meets a stale connection"),
    ("aiohttp:BaseConnector._release", "self._conns[key].append(", "idle sockets are not counted"),
    ("aiohttp:BaseConnector._release", "protocol.should_close", "every connection stays open"),
    ("aiohttp:BaseConnector.__init__", "self._factory =", "no fetch passes a proxy or Tor"),
]


def find(name, effect):
    try:
        return resolve_name(name)
    except (ImportError, AttributeError):
        pytest.fail(f"{name} is gone, so {effect}: mend crawler/net/hooks.py")


@pytest.mark.parametrize(("name", "parameters", "effect"), FUNCTIONS)
def test_a_hook_keeps_its_parameters(name, parameters, effect):
    found = list(inspect.signature(find(name, effect)).parameters)
    assert found == parameters.split(), f"{name} has changed, so {effect}"


@pytest.mark.parametrize(("name", "code", "effect"), HABITS)
def test_a_hook_is_still_used_as_we_expect(name, code, effect):
    assert code in inspect.getsource(find(name, effect)), f"{name} has changed, so {effect}"


def test_no_other_module_reaches_for_one():
    private = {name.replace(":", ".").rpartition(".")[2] for name, _, _ in FUNCTIONS}
    private = {name for name in private if name.startswith("_")} | {"_slot", "scraper", "protocol"}
    users = {
        str(file.relative_to(ROOT))
        for package in ("crawler", "middlewares", "pipelines", "spiders")
        for file in (ROOT / package).rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text()))
        if (isinstance(node, ast.Attribute) and node.attr in private)
        or (isinstance(node, ast.FunctionDef) and node.name in private)
    }
    assert users == {"crawler/net/hooks.py", "crawler/net/shortcuts.py"}
