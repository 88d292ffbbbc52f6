"""The transport alone beside ZeroMQ's epgm: 150-byte messages between hosts on a bridge."""

import argparse
import json
import statistics
import subprocess
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from localcluster.cluster import PROGRAMS
from localcluster.network import Host, Network

SYSTEMS = ("freshet", "epgm")


@dataclass
class Run:
    messages: int
    rate: int = 0
    replicas: int = 1
    loss_percent: int = 0
    offload: bool = True  # a run of datagrams crosses the bridge in one piece, as if both cards had UDP offloads
    encrypt: bool = False

    def measure(self, system: str) -> dict[str, Any]:
        """The sender's figures, and the slowest receiver's."""
        with Network() as network:
            receivers = [self._start_receiver(system, network.add_host()) for _ in range(self.replicas)]
            sender = self._start(system, "send", network.add_host())
            received = [json.loads(receiver.communicate()[0]) for receiver in receivers]
            sent: dict[str, Any] = json.loads(sender.communicate()[0])
        sent["lost"] = max(self.messages - each["latency"]["count"] for each in received)
        slowest: dict[str, Any] = min(received, key=itemgetter("per_second"))
        return sent | slowest

    def _start_receiver(self, system: str, host: Host) -> subprocess.Popen[str]:
        if self.loss_percent:
            host.lose_udp(self.loss_percent, outgoing=False)
        if not self.offload:
            host.split_segments()
        receiver = self._start(system, "receive", host)
        if not receiver.stdout or receiver.stdout.readline() != "ready\n":
            raise RuntimeError(f"the {system} receiver did not start")
        return receiver

    def _start(self, system: str, role: str, host: Host) -> subprocess.Popen[str]:
        options = {"system": system, "interface": host.address, "messages": self.messages, "rate": self.rate}
        command = [*host.prefix, str(PROGRAMS / "freshet-bench"), f"transport-{role}"]
        command += [f"--{name}={value}" for name, value in options.items()]
        command += ["--encrypt"] if self.encrypt else []
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def losses(result: dict[str, Any]) -> str:
    return f" ({result['lost']:,} never arrived)" if result["lost"] else ""


def cost_of_encryption(messages: int) -> None:
    print("Messages/s, the median of five runs in turn:")
    for offload in (True, False):
        runs = [Run(messages, offload=offload, encrypt=encrypt).measure("freshet") for encrypt in 5 * (False, True)]
        if any(run["lost"] for run in runs):
            raise RuntimeError("messages never arrived")
        plain, encrypted = (statistics.median(run["per_second"] for run in runs[first::2]) for first in (0, 1))
        how = "with UDP offloads" if offload else "datagram by datagram"
        print(f"  {how:20} {plain:>10,} authenticated, {encrypted:>10,} encrypted: {encrypted / plain - 1:+.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=2_000_000, help="for the throughput")
    parser.add_argument("--seconds", type=int, default=10, help="for the delay under loss")
    parser.add_argument("--encrypt", action="store_true", help="measure only what cluster.encrypt costs")
    options = parser.parse_args()
    if options.encrypt:
        cost_of_encryption(options.messages)
        return

    for offload in (True, False):
        print(f"Messages/s with no loss, {'with UDP offloads' if offload else 'datagram by datagram'}:")
        results = [Run(options.messages, offload=offload).measure(system) for system in SYSTEMS]
        for system, result in zip(SYSTEMS, results):
            print(f"  {system:8} {result['per_second']:>10,}{losses(result)}")
        print(f"  ratio    {results[0]['per_second'] / results[1]['per_second']:>9.1f}x")

    print("At 5% loss and 20,000 messages/s, p50 / p99 ms:")
    results = [Run(20_000 * options.seconds, 20_000, loss_percent=5).measure(system) for system in SYSTEMS]
    for system, result in zip(SYSTEMS, results):
        print(f"  {system:8} {result['latency']['p50_ms']:.2f} / {result['latency']['p99_ms']:.2f}{losses(result)}")
    print(f"  p99 ratio {results[1]['latency']['p99_ms'] / results[0]['latency']['p99_ms']:.0f}x")

    print("Data bytes that Freshet sends for 100,000 messages:")
    for replicas in (1, 2, 4, 8):
        result = Run(100_000, 100_000, replicas).measure("freshet")
        print(f"  to {replicas}: {result['data_bytes']:,}, and {result['repairs']:,} repairs{losses(result)}")


if __name__ == "__main__":
    main()
