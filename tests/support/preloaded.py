"""What every forked command would otherwise load for itself.

Nothing here may read the environment or install the reactor.
"""

import gc
from importlib import import_module

from scrapy.utils.misc import walk_modules_iter

from crawler.util.urls import suffix_list

for name in (
    *("aiohttp", "psycopg", "lxml.etree", "protego", "pytest"),
    *("scrapy.cmdline", "scrapy.crawler", "scrapy.core.engine", "scrapy.core.scheduler"),
    *("scrapy.extensions.feedexport", "scrapy.spiders", "twisted.internet.asyncioreactor"),
    *("crawler.engine.handler", "crawler.parsers.feed", "crawler.engine.scheduler"),
):
    import_module(name)
for package in (
    *("scrapy.commands", "crawler.commands", "crawler.extensions"),
    *("crawler.streams", "crawler.store.embedded.client", "crawler.store.pages"),
    *("middlewares", "pipelines", "spiders"),
):
    list(walk_modules_iter(package))
suffix_list()
# A collection in a child would touch, and so copy, every page of all this.
gc.freeze()
