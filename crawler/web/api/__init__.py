"""The JSON API. `routes.py` is its index."""

from crawler.web.api.service import Api

__all__ = ["Api"]
