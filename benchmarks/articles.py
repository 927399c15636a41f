"""How well the articles spider finds the text of real pages, through the real commands.

--folder has NAME.html files and ground-truth.json, as in scrapinghub/article-extraction-benchmark.
A text is split into words, and its runs of four words are compared with those of the labelled
text. Precision and recall are averaged over the pages, and F1 is their harmonic mean.
"""

import json
import re
from collections import Counter
from pathlib import Path
from statistics import harmonic_mean, mean

from benchmarks.harness import report
from benchmarks.harness.lab import open_lab, parser
from benchmarks.harness.web import Exchange, Site, serving

TARGET = 0.95
RUN = 4
FIELDS = ("text", "title", "author", "published", "language")


class Corpus(Site):
    def __init__(self, folder: Path, names: list[str]) -> None:
        self._folder = folder
        self._names = names

    def answer(self, exchange: Exchange) -> None:
        name = exchange.path[1:]
        if name == "feed":
            items = "".join(f"<item><link>/{each}</link></item>" for each in self._names)
            exchange.reply(200, f"<rss><channel>{items}</channel></rss>".encode())
        elif name in self._names:
            body = (self._folder / f"{name}.html").read_bytes()
            exchange.reply(200, body, kind="text/html; charset=utf-8")
        else:
            exchange.reply(404)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--folder", type=Path, help="the pages and their labels")
    options = arguments.parse_args()
    if not options.folder:
        print("articles: skipped, since it needs --folder")
        return
    truth = json.loads((options.folder / "ground-truth.json").read_bytes())
    corpus = Corpus(options.folder, list(truth))
    with open_lab(options) as lab, serving(corpus, 1) as web, lab.store() as store:
        report.heading(f"articles: {len(truth):,} pages", lab.postgres_version)
        store.add([web.url(0, "/feed")], "--all-articles")
        store.crawl("feeds", {"DOWNLOAD_DELAY": "0"})
        output = lab.folder / "articles.jsonl"
        usage = store.crawl(f"articles -o {output}", {"DOWNLOAD_DELAY": "0"})
        articles = [json.loads(line) for line in output.read_bytes().splitlines()]
    report.expect("articles", len(articles), len(truth))
    scores = [
        _score(each["text"] or "", truth[each["url"].rpartition("/")[2]]["articleBody"])
        for each in articles
    ]
    precision, recall = map(mean, zip(*scores, strict=True))
    f1 = harmonic_mean([precision, recall])
    report.table(("precision", "recall", "F1"), [[f"{x:.3f}" for x in (precision, recall, f1)]])
    report.table(
        ("pages with", *FIELDS), [["", *(sum(bool(a[f]) for a in articles) for f in FIELDS)]]
    )
    report.table(("crawl", *report.USAGE_COLUMNS), [("articles", *report.usage_cells(usage))])
    report.at_least("F1", f1, TARGET)


def _score(found: str, labelled: str) -> tuple[float, float]:
    ours, theirs = _runs(found), _runs(labelled)
    shared = (ours & theirs).total()
    return shared / (ours.total() or 1), shared / (theirs.total() or 1)


def _runs(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[at : at + RUN]) for at in range(len(words) - RUN + 1))


if __name__ == "__main__":
    main()
