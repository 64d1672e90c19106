"""The two sockets: one that a tracker sends to, and one that sends on."""

import errno
import ipaddress
import select
import socket
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from jostle._core.errors import JostleError, arg

LOOPBACK = "127.0.0.1"
_MOST_BYTES = 65_535
_BUFFER_BYTES = 1 << 20  # an unbundled frame is over a hundred datagrams


@dataclass(frozen=True)
class Address:
    host: str
    """In numbers."""
    port: int

    @property
    def family(self) -> socket.AddressFamily:
        return socket.AF_INET6 if ":" in self.host else socket.AF_INET

    @property
    def is_any(self) -> bool:
        """Whether it stands for all of this machine's addresses."""
        return ipaddress.ip_address(self.host).is_unspecified

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def address_of(spelling: str, option: str, *, least_port: int = 1) -> Address:
    """From `PORT`, which is on loopback, or `HOST:PORT`."""
    host, _, port = spelling.strip().rpartition(":")
    if not (port.isdecimal() and len(port) <= 5 and least_port <= int(port) <= 65535):
        raise JostleError(
            f"{option} {spelling}: it is no address; give PORT or HOST:PORT, "
            f"with a port from {least_port} to 65535"
        )
    try:
        found = socket.getaddrinfo(host.strip("[]") or LOOPBACK, None, type=socket.SOCK_DGRAM)
    except (OSError, ValueError):
        raise JostleError(
            f"{option} {spelling}: no machine is called {host}; check the name, or give its address"
        ) from None
    # VMC applications use IPv4, and `localhost` has both kinds.
    best = min(found, key=lambda each: each[0] != socket.AF_INET)
    return Address(str(best[4][0]), int(port))


class _Socket:
    def __init__(self, address: Address) -> None:
        self.address = address
        try:
            self._socket = socket.socket(address.family, socket.SOCK_DGRAM)
        except OSError as error:
            raise JostleError(f"{address}: {error.strerror}; give an IPv4 address") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        self._socket.close()


class Inlet(_Socket):
    """A bound port. Port 0 takes a free one, which `address` then holds."""

    def __init__(self, address: Address) -> None:
        super().__init__(address)
        try:
            self._socket.bind((address.host, address.port))
        except OSError as error:
            self._socket.close()
            if error.errno == errno.EADDRINUSE:
                cause = "another program is listening there; close it, or give another port"
                cause += " and have the tracker send to that"
            else:
                cause = f"it cannot be opened ({error.strerror}); give another port, or an address"
                cause += " of this machine"
            raise JostleError(f"{arg('listen', str(address))}: {cause}") from None
        with suppress(OSError):
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)
        self._socket.setblocking(False)
        self.address = Address(address.host, self._socket.getsockname()[1])

    @property
    def own_address(self) -> Address:
        """Where this process can send to it."""
        loopback = LOOPBACK if self.address.family == socket.AF_INET else "::1"
        return Address(loopback, self.address.port) if self.address.is_any else self.address

    def take(self) -> bytes | None:
        """A datagram that is waiting, if there is one."""
        try:
            return self._socket.recv(_MOST_BYTES)
        except (BlockingIOError, ConnectionError):
            return None

    def wait(self, seconds: float) -> bool:
        """Whether a datagram came within this time."""
        return bool(select.select([self._socket], [], [], max(seconds, 0.0))[0])

    def hears(self, address: Address) -> bool:
        """Whether what is sent to this address would arrive here."""
        if address.port != self.address.port:
            return False
        if address.host == self.address.host or address.is_any:
            return True
        return self.address.is_any and _is_ours(address)


class Outlet(_Socket):
    """Sends without waiting or raising, since a renderer may start late or restart."""

    def __init__(self, address: Address) -> None:
        super().__init__(address)
        self._socket.setblocking(False)
        self._to = (address.host, address.port)
        self.failures, self.last_failure = 0, ""

    def send(self, datagrams: Iterable[bytes]) -> None:
        for datagram in datagrams:
            try:
                self._socket.sendto(datagram, self._to)
            except OSError as error:
                self.failures, self.last_failure = self.failures + 1, error.strerror or str(error)


def _is_ours(address: Address) -> bool:
    """Only this machine's addresses can be bound. Nothing is sent."""
    try:
        with socket.socket(address.family, socket.SOCK_DGRAM) as probe:
            probe.bind((address.host, 0))
    except OSError:
        return False
    return True
