"""The search page."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import partial
from http import HTTPStatus
from typing import Any

import psycopg
from aiohttp import web

from crawler.reports.search import SEARCH_ORDERS, USUAL_KINDS, results
from crawler.store.database import Connection
from crawler.store.matching import SEARCHED, check_query
from crawler.store.searching import RANKED, find_hits
from crawler.store.sources import Selection
from crawler.web import queries, responses
from crawler.web.reader import SnapshotReader

PAGE_SIZE = 20
# Beyond it, more records would be ranked, and the earlier pages would change.
LAST_PAGE = RANKED // PAGE_SIZE - 1


async def search_page(reader: SnapshotReader, request: web.Request) -> web.Response:
    asked = {name: queries.text(request.query, name) for name in ("q", "spider", "site", "tag")}
    asked["in"] = queries.choice(request.query, "in", SEARCHED, "")
    asked["order"] = queries.choice(request.query, "order", SEARCH_ORDERS, "date")
    page = min(queries.number(request.query, "page") or 1, LAST_PAGE)
    context: dict[str, Any] = {
        "now": datetime.now(UTC),
        "asked": asked,
        "kinds": SEARCHED,
        "orders": SEARCH_ORDERS,
        "page": page,
        "results": [],
        "has_more": False,
        "is_slow": False,
        "mistake": None,
    }
    if asked["q"]:
        try:
            check_query(asked["q"])
        except ValueError as error:
            context["mistake"] = str(error)
        else:
            context |= await reader.read(partial(_found, asked=asked, page=page))
    return responses.page(request, "search.html", context)


def _found(connection: Connection, asked: Mapping[str, str], page: int) -> dict[str, Any]:
    def listed(value: str) -> list[str] | None:
        return [value] if value else None

    selection = Selection(
        spiders=listed(asked["spider"]),
        sites=listed(asked["site"].lower()),
        tags=listed(asked["tag"]),
    )
    kinds, ranked, end = listed(asked["in"]), asked["order"] == "relevance", page * PAGE_SIZE
    try:
        hits = find_hits(
            connection, asked["q"], kinds or USUAL_KINDS, selection, ranked=ranked, limit=end + 1
        )
    except psycopg.errors.QueryCanceled:
        return {"is_slow": True}
    return {
        "results": list(results(connection, asked["q"], hits[end - PAGE_SIZE : end])),
        "has_more": len(hits) > end and page < LAST_PAGE,
    }
