"""Which failure class a network error belongs to."""

import errno
import os
import socket
import ssl

import aiohttp

from crawler.errors import FetchError, SourceTrouble
from crawler.model.outcomes import ErrorClass
from crawler.net.budget import Budget
from crawler.net.dialling import IN_HANDSHAKE, REACHING_PROXY, Trace, blocked
from crawler.net.tls import CERTIFICATE_HINT, OLD_TLS_HINT
from crawler.policy.proxy_replies import broken

# A timeout is ours if the event loop was blocked for this share of the budget.
BLOCKED_SHARE = 0.2
_NO_ROUTE = (errno.ENETUNREACH, errno.EHOSTUNREACH, errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT)


def classify(exception: Exception, trace: Trace, budget: Budget) -> FetchError | None:
    """None for an exception that is no network failure, and so is a bug."""
    match exception:
        case TimeoutError():
            return _timeout(trace, budget)
        case aiohttp.ClientConnectorDNSError():
            return _dns(exception.host, exception.os_error)
        case aiohttp.ClientConnectorCertificateError():
            reason = getattr(exception.certificate_error, "verify_message", exception)
            return FetchError(
                ErrorClass.TLS_FAILED, f"certificate refused: {reason} ({CERTIFICATE_HINT})"
            )
        case aiohttp.ClientConnectorError(os_error=ssl.SSLError() as cause) | (
            ssl.SSLError() as cause
        ):
            # That one is a server which speaks no TLS at all.
            hint = "" if cause.reason == "WRONG_VERSION_NUMBER" else _old_tls_hint(trace)
            detail = f"TLS handshake failed: {cause.reason or cause}{hint}"
            return FetchError(ErrorClass.TLS_FAILED, detail)
        case aiohttp.ClientConnectorError():
            return _connect(exception.os_error, trace)
        case aiohttp.ClientPayloadError() | aiohttp.ClientConnectionError() | ConnectionError():
            return FetchError(ErrorClass.CONNECTION_FAILED, f"connection lost while {trace.phase}")
        case aiohttp.ClientResponseError():
            return FetchError(ErrorClass.FETCH_FAILED, f"not valid HTTP: {exception.message}")
        case aiohttp.ClientError() | aiohttp.http.HttpProcessingError():
            return FetchError(ErrorClass.FETCH_FAILED, f"{type(exception).__name__}: {exception}")
    return None


def _timeout(trace: Trace, budget: Budget) -> FetchError:
    if budget.blocked >= BLOCKED_SHARE * budget.seconds:
        detail = f"our event loop was blocked for {budget.blocked:.1f} s of the fetch"
        return FetchError(ErrorClass.LOCAL, detail)
    if trace.phase == REACHING_PROXY and trace.proxy:
        return broken(trace.proxy, "no answer")
    return FetchError(ErrorClass.TIMEOUT, f"still {trace.phase} after {budget.seconds:g} s")


def _dns(host: str, cause: OSError) -> FetchError:
    if not isinstance(cause, socket.gaierror) or cause.errno in (
        socket.EAI_SYSTEM,
        socket.EAI_MEMORY,
    ):
        error = ErrorClass.LOCAL
    else:
        error = ErrorClass.DNS_RETRY if cause.errno == socket.EAI_AGAIN else ErrorClass.DNS_FAILED
    return FetchError(error, f"cannot look up {host}: {cause.strerror}")


def _connect(cause: OSError, trace: Trace) -> FetchError:
    if not trace.reached_network:
        if trace.own_error and trace.own_error.errno in _NO_ROUTE and not trace.tried_ipv4:
            return SourceTrouble("it has only IPv6 addresses, and we have no route to them")
        if trace.own_error:
            return FetchError(ErrorClass.LOCAL, f"cannot connect: {trace.own_error.strerror}")
        if trace.refused_address:
            return blocked(trace.refused_address)
    reason = os.strerror(cause.errno) if cause.errno else str(cause) or "closed by the server"
    # Some servers hang up on a client that offers nothing they know.
    hung_up = trace.phase == IN_HANDSHAKE and isinstance(cause, ConnectionResetError)
    hint = _old_tls_hint(trace) if hung_up else ""
    return FetchError(ErrorClass.CONNECTION_FAILED, f"cannot connect: {reason}{hint}")


def _old_tls_hint(trace: Trace) -> str:
    return "" if trace.is_insecure else f" ({OLD_TLS_HINT})"
