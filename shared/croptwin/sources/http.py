"""An HTTP client that reaches only public addresses and the hosts that the operator admits."""

import functools
import ipaddress
import logging
import socket
import ssl
from typing import Any

import httpcore
import httpx

from croptwin.errors import ReferenceRefused
from croptwin.sources.access import Access
from croptwin.sources.hrefs import public_url

MAX_REDIRECTS = 5
NAT64 = ipaddress.ip_network("64:ff9b::/96")


def checked_client(access: Access) -> httpx.Client:
    """Every connection is checked as it is made, so redirects are too. Proxies and .netrc are not used."""
    logging.getLogger("httpx").addFilter(hide_signatures)
    logging.getLogger("httpcore").setLevel(logging.INFO)  # its debug lines quote redirect targets
    transport = httpx.HTTPTransport(verify=trusted_certificates())
    pool: Any = transport._pool  # httpx has no argument for httpcore's network backend
    pool._network_backend = CheckedNetwork(pool._network_backend, access)
    return httpx.Client(
        transport=transport,
        trust_env=False,
        follow_redirects=True,
        max_redirects=MAX_REDIRECTS,
        timeout=httpx.Timeout(30, connect=10),
        headers={"User-Agent": "croptwin"},
    )


class CheckedNetwork(httpcore.NetworkBackend):
    """Connects to the very address that it checked, so a name cannot change its answer in between."""

    def __init__(self, network: httpcore.NetworkBackend, access: Access) -> None:
        self.network = network
        self.access = access

    def connect_tcp(self, host: str, port: int, *args: Any, **kwargs: Any) -> httpcore.NetworkStream:
        try:
            *others, last = checked_addresses(host, port, self.access)
        except (OSError, UnicodeError) as error:
            raise httpcore.ConnectError(f"the name {host} was not found") from error
        for address in others:
            try:
                return self.network.connect_tcp(address, port, *args, **kwargs)
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                continue
        return self.network.connect_tcp(last, port, *args, **kwargs)


def checked_addresses(host: str, port: int, access: Access) -> list[str]:
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    if not access.admits_host(host, port) and not all(map(is_public, addresses)):
        raise ReferenceRefused(
            f"{host} is not a public address. The operator can admit it by adding it to CROPTWIN_ALLOWED_HOSTS."
        )
    return addresses


def is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(int(address) & 0xFFFFFFFF) if address in NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(str(inner))
        if address.is_site_local:
            return False
    return address.is_global and not address.is_multicast and not address.is_reserved


def hide_signatures(record: logging.LogRecord) -> bool:
    """httpx logs the URL of every request."""
    if isinstance(record.args, tuple):
        record.args = tuple(public_url(str(arg)) if isinstance(arg, httpx.URL) else arg for arg in record.args)
    return True


@functools.cache
def trusted_certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()
