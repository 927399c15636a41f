"""A page as it is shown: one document, with its own frames and open shadow roots written in."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Any

from playwright.async_api import CDPSession, Error, Page
from playwright.async_api import Frame as BrowserFrame

from crawler.net.encodings import too_large
from crawler.util.urls import site_of

MOST_FRAMES = 100

# Called on a frame's element. The mark is visible in our world alone.
_MARK = r"""function (mark) {
    const {width, height} = this.getBoundingClientRect();
    const names = `${this.id} ${this.name} ${this.title} ${this.className}`;
    const advert = /google_ads|aswift_|advertisement|\bad[-_](banner|frame|slot|unit)/i.test(names);
    if (width < 2 || height < 2 || advert) return null;
    this.revisitMark = mark;
    if (this.loading == "lazy") this.loading = "eager";
    return this.hasAttribute("srcdoc") ? "" : this.src ?? "";
}"""
# It builds a copy in a document that loads and runs nothing, so the page is left as it is.
_COPY = """function (isTop, most) {
    const inert = document.implementation.createHTMLDocument("");
    let differs = !isTop;
    const fill = (twin, node) => {
        const slotted = node.localName == "slot" ? node.assignedNodes?.() : null;
        differs ||= !!(node.shadowRoot || node.revisitMark);
        for (const child of slotted?.length ? slotted : (node.shadowRoot ?? node).childNodes) {
            // A frame's main part is not the page's, and must not hide the rest of it.
            const isMain = !isTop && child.matches?.("main, [role=main]");
            const renamed = isMain ? "section" : child.localName == "slot" && "span";
            const copy = renamed ? inert.createElement(renamed) : inert.importNode(child);
            twin.appendChild(fill(copy, child));
            if (child.revisitMark) twin.appendChild(inert.createComment(child.revisitMark));
        }
        return twin;
    };
    const status = performance.getEntriesByType("navigation")[0]?.responseStatus;
    const failed = status >= 400 || location.protocol == "chrome-error:";
    if (!isTop && (failed || !document.body)) return "";
    const html = isTop
        ? fill(inert.importNode(document.documentElement), document.documentElement).outerHTML
        : fill(inert.createElement("div"), document.body).outerHTML;
    return !differs ? null : most > 0 && html.length > most ? html.length : html;
}"""
_STATE = """function () {
    const status = performance.getEntriesByType("navigation")[0]?.responseStatus;
    const failed = status >= 500 || status == 429 || location.protocol == "chrome-error:";
    return failed ? "failed" : document.readyState;
}"""
_BLANK = ("", ":", "about:blank")


@dataclass(slots=True)
class _Frame:
    session: CDPSession
    id: str
    url: str
    children: list["_Frame"] = field(default_factory=list)
    world: int = 0


class Frames:
    """A frame is the page's own if it is on the page's site or has no address of its own."""

    def __init__(self, page: Page, session: CDPSession) -> None:
        self._page = page
        self._session = session
        self._other_sessions: dict[BrowserFrame, CDPSession] = {}
        self._token = token_hex(8)
        self._shown: list[_Frame] = []
        #: The address of one that has failed or is still arriving.
        self.missing: str | None = None

    async def find(self) -> bool:
        """Find the page's own visible frames as they are now, and say if all have loaded."""
        self._shown, self.missing, are_loaded = [await self._top()], None, True
        for parent in self._shown:
            for frame in parent.children:
                if len(self._shown) > MOST_FRAMES or not self._is_own(frame.url):
                    continue
                source = await self._call(parent, _MARK, f"{self._token}{frame.id}", on=frame)
                if source is None or (frame.url in _BLANK and not self._is_own(source)):
                    continue
                self._shown.append(frame)
                has_set_out = frame.url in _BLANK and source.startswith("http")
                state = "loading" if has_set_out else await self._call(frame, _STATE)
                are_loaded &= state in ("complete", "failed")
                if state in ("loading", "failed") and source:
                    self.missing = source
        return are_loaded

    async def html(self, most: int) -> str | None:
        """With the frames last found. None if the page has none, and no shadow root either."""
        copies, size = {}, 0
        for frame in self._shown:
            copy = await self._call(frame, _COPY, frame is self._shown[0], most)
            if copy is None and frame is self._shown[0]:
                return None
            size += copy if isinstance(copy, int) else len(copy or "")
            if 0 < most < size:
                raise too_large(most)
            copies[frame.id] = copy or ""
        mark = re.compile(rf"<!--{self._token}(\w+)-->")

        def written_out(frame_id: str) -> str:
            return mark.sub(lambda found: written_out(found[1]), copies.pop(frame_id, ""))

        return "<!DOCTYPE html>" + written_out(self._shown[0].id)

    def _is_own(self, url: str) -> bool:
        url = url.removeprefix("blob:")
        if url.startswith(("http:", "https:")):
            return site_of(url) == site_of(self._page.url)
        return not url.startswith("chrome")

    async def _top(self) -> _Frame:
        frames: dict[str, _Frame] = {}
        parents = {}
        for session in await self._sessions():
            with suppress(Error):
                trees = [(await session.send("Page.getFrameTree"))["frameTree"]]
                for tree in trees:
                    told = tree["frame"]
                    url = told.get("unreachableUrl") or told["url"]
                    frames[told["id"]] = _Frame(session, told["id"], url)
                    parents[told["id"]] = told.get("parentId")
                    trees += tree.get("childFrames", ())
        for frame_id, parent_id in parents.items():
            if parent_id in frames:
                frames[parent_id].children.append(frames[frame_id])
        return next(iter(frames.values()), _Frame(self._session, "", ""))

    async def _sessions(self) -> list[CDPSession]:
        """A frame that Chromium gave a process of its own, as it may a sandboxed one, has one."""
        own = [frame for frame in self._page.frames[1:] if self._is_own(frame.url)]
        for frame in own[:MOST_FRAMES]:
            if frame not in self._other_sessions:
                with suppress(Error):
                    self._other_sessions[frame] = await self._page.context.new_cdp_session(frame)
        return [self._session, *self._other_sessions.values()]

    async def _call(
        self, frame: _Frame, function: str, *arguments: object, on: _Frame | None = None
    ) -> Any:
        """In a world that the page's scripts cannot tamper with. None if the frame has gone."""
        send = frame.session.send
        try:
            if not frame.world:
                where = {"frameId": frame.id, "worldName": "revisit"}
                frame.world = (await send("Page.createIsolatedWorld", where))["executionContextId"]
            call: dict[str, Any] = {"executionContextId": frame.world}
            if on:
                owner = await send("DOM.getFrameOwner", {"frameId": on.id})
                call["backendNodeId"] = owner["backendNodeId"]
                call = {"objectId": (await send("DOM.resolveNode", call))["object"]["objectId"]}
            call |= {"functionDeclaration": function, "returnByValue": True}
            call["arguments"] = [{"value": value} for value in arguments]
            answer = await send("Runtime.callFunctionOn", call)
        except Error:
            return None
        return None if "exceptionDetails" in answer else answer["result"].get("value")
