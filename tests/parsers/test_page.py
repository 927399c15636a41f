import re
import zlib
from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfWriter

from crawler.parsers.page import LARGEST_PAGE, PageText, UnreadablePage, parse_page
from crawler.parsers.page import pdf as pdf_reader
from tests.support.pdf import pdf, pdf_with_content

PROSE = "".join(
    f"<p>Part {number} tells how the kettle is made, how long it takes to boil a full load, "
    "and why its handle stays cool even after a whole afternoon on the stove.</p>"
    for number in range(4)
)


def parse(body, content_type="text/html"):
    body = body.encode() if isinstance(body, str) else body
    return parse_page(body, "https://a.test/", content_type)


def links(label):
    return "<ul>" + "".join(f'<li><a href="/{n}">{label} {n}</a></li>' for n in range(6)) + "</ul>"


def test_title_and_lines():
    page = parse(
        """<!doctype html><title> Tea &amp;\n kettles </title><style>p {}</style>
        <svg><title>Logo</title></svg><h1>Ket<b>tle</b></h1><p>One<br>Two\xa0 three</p>
        <table><tr><th>Size<th>Price<tr><td>1 l<td>€20</table><script>go()</script>"""
    )
    assert page == PageText("Tea & kettles", "Kettle\nOne\nTwo three\nSize | Price\n1 l | €20")


# In each, NOISE is boilerplate and CONTENT is what the page is about.
LAYOUTS = {
    "landmarks": "<header>NOISE</header><nav>NOISE</nav><main>CONTENT</main><div>NOISE</div>",
    "no main": "<header>NOISE</header>CONTENT<aside>NOISE</aside><footer>NOISE</footer>",
    "roles": '<div role="banner">NOISE</div>CONTENT<div role="contentinfo">NOISE</div>',
    "ids": '<div id="header">NOISE</div><div>CONTENT</div><div id="sidebar">NOISE</div>',
    "classes": '<div class="wide Navbar">NOISE</div>CONTENT<p class="footer">NOISE</p>',
    "logo as h1": '<header><h1><a href="/">Shop</a></h1>NOISE</header><div>CONTENT</div>',
    "wrapper named for its sidebar": '<div class="sidebar"><main>CONTENT</main></div><nav>NOISE',
    "consent": 'CONTENT<div id="onetrust-consent-sdk">NOISE</div><div class="cookie-bar">NOISE',
    "advert": '<main>CONTENT<div class="ad-slot">NOISE</div></main>',
    "related": '<main>CONTENT<section class="related-posts">NOISE</section></main>',
    "unseen": '<main>CONTENT<script>"NOISE"</script><!-- NOISE --><input value="NOISE">'
    "<noscript>NOISE</noscript><template>NOISE</template></main>",
    "unmarked menus": f"<div>{links('NOISE')}</div><h1>Shop</h1><div>CONTENT</div>",
    "table layout": f"<table><tr><td>{links('NOISE')}<td><h1>Shop</h1>CONTENT</table>",
}
# In each, VALUE is what changes.
CONTENTS = {
    "a few words": "<p>Open until VALUE</p>",
    "article": f"<article><h1>Kettle</h1>{PROSE}<p>It costs VALUE today.</p></article>",
    "price after prose": f"<h1>Kettle</h1>{PROSE}<div><span>VALUE</span></div>",
    "price in its own column": f"<div><div><h1>Kettle</h1>{PROSE}</div>"
    "<div><b>VALUE</b><button>Buy</button></div></div>",
    "price as a link": f'<div><h1>Kettle</h1>{PROSE}</div><div><a href="/buy">VALUE</a></div>',
    "price in an article's aside": f"<article>{PROSE}<aside>VALUE</aside></article>",
    "table": f"<div>{PROSE}</div><table><tr><th>Size<th>Price<tr><td>1 l<td>VALUE</table>",
    "table footer": '<table><tr><td>Tea<td>1<tr class="footer"><td>Total<td>VALUE</table>',
    "card header": f'<section><div class="header">VALUE</div>{PROSE}</section>',
    "section footer": f"<section>{PROSE}<footer>VALUE</footer></section>",
    "list of small ads": '<div class="ad">Kettle, VALUE</div><div class="menu">Tea</div>',
    "form": f"<h1>Kettle</h1>{PROSE}<form><select><option>VALUE</select></form>",
    "downloads": f"<h1>Releases</h1>{PROSE}<div>{links('Version VALUE')}</div>",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_text_follows_the_content_and_not_the_boilerplate(layout):
    def text(content, value, noise):
        page = LAYOUTS[layout].replace("CONTENT", content.replace("VALUE", value))
        return parse(f"<html><body>{page.replace('NOISE', noise)}</body></html>").text

    missed, unstable = [], []
    for name, content in CONTENTS.items():
        before = text(content, "19.99", "Monday")
        if "19.99" not in before or text(content, "24.99", "Monday") == before:
            missed.append(name)
        if text(content, "19.99", "Nine people are looking at our offers") != before:
            unstable.append(name)
    assert (missed, unstable) == ([], [])


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("OK", "OK"),
        ("<footer>Closed today</footer>", "Closed today"),
        (f"<div>{links('File')}</div>", "\n".join(f"File {n}" for n in range(6))),
        ("<main></main><p>Sold out</p>", "Sold out"),
        ("<header><h1>Kettle</h1></header><p>€20</p>", "Kettle\n€20"),
        ("<header><h1>Down</h1>Log in</header><main>Since noon</main>", "Down\nSince noon"),
        ("<main>Kettle</main><aside>Now<br>20 €</aside><aside>Top 5</aside>", "Kettle\nNow\n20 €"),
        ('<h1>Kettle</h1><div class="sidebar">$20</div><footer>$1 off</footer>', "Kettle\n$20"),
        ('<div id="app"></div><script>start()</script><noscript>Turn it on</noscript>', ""),
        ("<html><body>One</body></html><p>Two", "One\nTwo"),
        ('<html><head><script src="a.js"/><title/></head><body>XHTML</body></html>', "XHTML"),
        ("<p>a\0b\x1b[0m&#xD800;\u200b c\xadd</p>", "ab[0m\ufffd cd"),
        ("", ""),
    ],
    ids=lambda value: value[:20],
)
def test_small_pages(body, text):
    assert parse(body).text == text


def test_a_wrapper_that_is_named_for_its_sidebar_keeps_its_text():
    text = parse(f'<div class="page sidebar">{PROSE}<aside>Top 5</aside></div><p>© Shop').text
    assert text == parse(f"{PROSE}<p>© Shop").text


def test_a_main_part_with_next_to_none_of_the_prose_is_not_believed():
    text = parse(f"<main>Loading</main><div>{PROSE}</div><footer>Monday</footer>").text
    assert text == f"Loading\n{parse(PROSE).text}"


def test_a_mark_that_moves_to_another_column_is_a_change():
    rows = ("<td>x<td><td>", "<td><td>x<td>", "<td><td><td>x")
    for form in ("{}", "<p>{}</p>"):
        tables = (f"<table><tr>{row.replace('x', form.format('x'))}</table>" for row in rows)
        assert len({parse(table).text for table in tables}) == 3


@pytest.mark.parametrize(
    ("body", "content_type", "text"),
    [
        ("<p>café €</p>".encode("cp1252"), "text/html", "café €"),
        ("<p>café €</p>".encode("cp1252"), "text/html; charset=utf-8", "caf\ufffd \ufffd"),
        ('<meta charset="koi8-r"><p>Мир</p>'.encode("koi8-r"), None, "Мир"),
        ("<p>Мир</p>".encode("utf-16"), "text/html", "Мир"),
        (b"<!DOCTYPE html><p>Hi</p>", "text/plain", "Hi"),
        (b"a <b>  c\r\n\r\nd\r\n", "text/plain", "a <b> c\nd"),
        (b'{"note": "<p>up</p>"}', "text/html", '{"note": "<p>up</p>"}'),
        (b"<p>Files start with\n%PDF-1.4\n</p>", "text/html", "Files start with %PDF-1.4"),
    ],
)
def test_the_bytes_decide_how_a_body_is_read(body, content_type, text):
    assert parse(body, content_type).text == text


def locked(password):
    writer = PdfWriter(clone_from=BytesIO(pdf("Menu", "Soup")))
    writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(output := BytesIO())
    return output.getvalue()


def test_a_pdf():
    assert parse(pdf("Menü", "Soup  €4", "Tea €2")) == PageText("Menü", "Soup €4\nTea €2")
    assert parse(b"\r\n" + pdf(None, "Soup"), None) == PageText(None, "Soup")
    assert parse(pdf("Scan")) == PageText("Scan", "")
    assert parse(locked("")) == PageText("Menu", "Soup")


REFUSED = {
    "an image": lambda: b"\x89PNG\r\n\x1a\n",
    "an archive": lambda: b"PK\x03\x04",
    "binary data": lambda: bytes(range(256)),
    "32 MiB": lambda: b" " * (LARGEST_PAGE + 1),
    "4,000,000 characters": lambda: b"<p>" + b"x" * 4_000_001,
    "200,000 elements": lambda: b"<p>" + b"<img>" * 200_001,
    "1,024 levels": lambda: b"<div>" * 100_000,
    "a corrupt PDF": lambda: pdf("Menu", "Soup")[:200],
    "needs a password": lambda: locked("secret"),
    "2,000 pages": lambda: pdf_with_content(None, b"", pages=2001),
    "200,000 characters on one page": lambda: pdf(None, "x" * 200_001),
    "a PDF over a limit": lambda: pdf_with_content(
        None, zlib.compress(b" " * 2**24), filters=b"/FlateDecode"
    ),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_read_is_named(cause):
    with pytest.raises(UnreadablePage, match=cause):
        parse(REFUSED[cause]())


def test_a_pdf_stops_when_its_time_is_spent(monkeypatch):
    monkeypatch.setattr(pdf_reader, "MAX_CPU_SECONDS", 0)
    with pytest.raises(UnreadablePage, match="processor time"):
        parse(pdf("Menu", "Soup"))


UNSTORABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
ELEMENTS = "html head body title main nav article div p h1 a table tr td svg script select br"
PIECES = [
    *(form.format(name) for name in ELEMENTS.split() for form in ("<{}>", "</{}>", "<{}/>")),
    *("<!--", "-->", "<", ">", "&", "&#1;", "&#xD800;", "&#xFFFF;", "\x00", "\x0c", "\ud800"),
    *("\ufffe", "é", " ", "|", "text", '<div class="', '<p role="main">', "<a:b>", PROSE),
]


def check(body, content_type):
    try:
        page = parse(body, content_type)
    except UnreadablePage as refusal:
        text = str(refusal)
    else:
        text = page.text + (page.title or "")
    assert not UNSTORABLE.search(text)


@given(
    st.sampled_from([b"", b"\xff\xfe", f"<html>{PROSE}".encode(), pdf("Menu", "Soup")]),
    st.integers(0, 700),
    st.integers(0, 20),
    st.binary(),
    st.sampled_from([None, "text/html", "text/plain; charset=shift_jis"]),
)
def test_any_bytes(body, at, dropped, noise, content_type):
    check(body[:at] + noise + body[at + dropped :], content_type)


@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_markup(pieces):
    check("".join(pieces).encode("utf-8", "surrogatepass"), "text/html")
