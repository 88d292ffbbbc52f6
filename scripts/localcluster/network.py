"""Hosts that are network namespaces on a bridge, and faults between them. Use it inside scripts/isolate."""

import itertools
import os
import subprocess
from typing import Self

from .cluster import Cluster
from .postgres import Database
from .service import Service

# Apart for each of pytest's workers, which share the names of namespaces.
_first_subnet = 16 * int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:])
_subnets = itertools.cycle(range(_first_subnet, _first_subnet + 16))


def _ip(*commands: str, namespace: str | None = None) -> None:
    where = ["-netns", namespace] if namespace else []
    subprocess.run(["ip", *where, "-batch", "-"], input="\n".join(commands), text=True, check=True)


class Host:
    """`name` is that of its namespace, and of its port on the bridge."""

    def __init__(self, name: str, address: str, bridge: str) -> None:
        self.name = name
        self.address = address
        self.prefix = ["ip", "netns", "exec", name]
        _ip(
            f"netns add {name}",
            f"link add {name} type veth peer name eth0 netns {name}",
            f"link set {name} master {bridge} up",
        )
        _ip(f"address add {address}/24 dev eth0", "link set eth0 up", "link set lo up", namespace=name)

    def start_feeder(self, cluster: Cluster) -> Service:
        return cluster.start_feeder("--interface", self.address, address=f"{self.address}:7479", prefix=self.prefix)

    def start_node(self, cluster: Cluster, column: int, *args: object) -> Service:
        args = ("--interface", self.address, "--allow-anonymous", *args)
        return cluster.start_node(column, *args, address=f"{self.address}:7480", prefix=self.prefix)

    def split_segments(self) -> None:
        """From now on datagrams reach it one by one, as over a wire, even if they were sent as one piece."""
        _ip(f"link set {self.name} gso_max_segs 1")

    def drop(self, incoming: str | None = None, outgoing: str | None = None) -> None:
        """Drops the packets that these nftables matches select, in place of any that it dropped before."""
        chains = "".join(
            f"chain {hook} {{ type filter hook {hook} priority 0; {match} counter drop; }}\n"
            for hook, match in (("input", incoming), ("output", outgoing))
            if match
        )
        self._nft("-f", "-", script=f"flush ruleset\ntable inet faults {{\n{chains}}}\n")

    def lose_udp(self, percent: int, outgoing: bool = True) -> None:
        match = f"meta l4proto udp numgen random mod 100 < {percent}"
        self.split_segments()
        self.drop(match, match if outgoing else None)

    def heal(self) -> None:
        self.drop()

    def dropped(self) -> int:
        """Packets, since the last call of `drop`."""
        words = self._nft("list", "ruleset").split()
        return sum(int(count) for word, count in itertools.pairwise(words) if word == "packets")

    def _nft(self, *args: str, script: str = "") -> str:
        return subprocess.check_output([*self.prefix, "nft", *args], input=script, text=True)


class Network:
    """The caller's own namespace is on the bridge too, at `address`. Nothing leads anywhere else."""

    def __init__(self) -> None:
        self._subnet = next(_subnets)
        self.bridge = f"bridge{self._subnet}"
        self.address = f"10.77.{self._subnet}.1"
        self.hosts: list[Host] = []
        _ip(
            f"link add {self.bridge} address 02:00:00:00:00:01 type bridge mcast_snooping 0",
            f"address add {self.address}/24 dev {self.bridge}",
            f"link set {self.bridge} up",
        )

    def add_host(self) -> Host:
        number = len(self.hosts) + 2
        self.hosts.append(Host(f"host{self._subnet}-{number}", f"10.77.{self._subnet}.{number}", self.bridge))
        return self.hosts[-1]

    def attach(self, database: Database) -> str:
        """Restarts its server so that it listens on the bridge, and gives the URL by which hosts reach it there."""
        server = database.server
        server.stop()
        with (server.data / "pg_hba.conf").open("a") as rules:
            rules.write(f"host all owner {self.address}/24 trust\n")
        server.process.command.append(f"--listen_addresses={self.address}")
        server.start()
        return server.url(database.name, "owner", self.address)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for host in self.hosts:
            _ip(f"link delete {host.name}", f"netns delete {host.name}")
        _ip(f"link delete {self.bridge}")
