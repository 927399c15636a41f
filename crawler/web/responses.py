"""Pages and redirects. Their links are relative, so that a proxy may serve them under a path."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from aiohttp import web

from crawler.util.text import one_line
from crawler.web.rendering import render
from crawler.web.sessions import SESSION

_FOR_MACHINES = ("/healthz", "/metrics")


def page(
    request: web.Request, template: str, context: Mapping[str, Any], status: int = HTTPStatus.OK
) -> web.Response:
    session, messages = request.get(SESSION), []
    if session:
        messages, session.messages = session.messages, []
    frame = {"now": None, "root": _root(request), "session": session, "messages": messages}
    html = render(template, {**frame, **context})
    return web.Response(status=status, text=html, content_type="text/html")


def problem(request: web.Request, status: HTTPStatus, title: str, cause: str) -> web.Response:
    if request.path in _FOR_MACHINES:
        return web.Response(status=status, text=f"{title}: {one_line(cause)}\n")
    retries = status == HTTPStatus.SERVICE_UNAVAILABLE and request.method == "GET"
    context = {"title": title, "cause": cause, "retries": retries}
    return page(request, "problem.html", context, status)


def see_other(request: web.Request, path: str) -> web.Response:
    return web.Response(status=HTTPStatus.SEE_OTHER, headers={"Location": _root(request) + path})


def _root(request: web.Request) -> str:
    return "../" * (request.rel_url.raw_path.count("/") - 1) or "./"
