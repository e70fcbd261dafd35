"""The address of the server under test. There is no default, and it must be that of one host."""

import ipaddress
import re
import socket
from typing import Any, NamedTuple

from fieldcraft.core.errors import InputError

_HOST_AND_PORT = re.compile(r"(?:\[(?P<bracketed>[^\s\]]+)\]|(?P<host>[^\s:/\[\]]+)):(?P<port>[0-9]{1,5})")
_LAST_PORT = 65535


class ServerAddress(NamedTuple):
    text: str  # as the user gave it
    family: int
    destination: tuple[Any, ...]  # as `socket.connect` takes it


def resolve_address(server: object) -> ServerAddress:
    """Look up "HOST:PORT", once. A name with addresses of both kinds gets its IPv4 address."""
    found = _HOST_AND_PORT.fullmatch(text := server.strip()) if isinstance(server, str) else None
    if found is None or not 1 <= int(found["port"]) <= _LAST_PORT:
        raise InputError(f"Give your server's address as HOST:PORT, such as 127.0.0.1:7777, not {server!r}.")
    host = found["host"] or found["bracketed"]
    try:
        choices = socket.getaddrinfo(host, int(found["port"]), type=socket.SOCK_DGRAM)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot find the host {host}: {getattr(error, 'strerror', error)}.") from None
    family, _, _, _, destination = min(choices, key=lambda choice: choice[0] != socket.AF_INET)
    address = ipaddress.ip_address(destination[0])
    address = getattr(address, "ipv4_mapped", None) or address
    if address.is_multicast or address.is_unspecified:  # the system itself refuses a broadcast address
        raise InputError(f"{host} is not the address of one host. Give your server's own address.")
    return ServerAddress(text, family, destination)
