"""Strikes a cluster of two feeders, 2 columns × 2 nodes on hosts of their own, and two database servers."""

import argparse
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path

from localcluster import Cluster, Postgres, wait_until
from localcluster.network import Network

from tests.chaos.traffic import CONFIG, SCHEMA, Traffic
from tests.support.capture import repeating

FAULTS = [(how, whom) for how in ("kill", "freeze", "cut", "lose") for whom in ("feeder", "node")]
FAULTS += [("crash", "primary"), ("crash", "searchdb")]


class Chaos:
    def __init__(self, stack, directory, seed, transport):
        self.chance = random.Random(seed)
        network = stack.enter_context(Network())
        self.servers = {name: stack.enter_context(Postgres(durable=False)) for name in ("primary", "searchdb")}
        self.cluster = cluster = Cluster(directory, *(server.create_database() for server in self.servers.values()))
        stack.enter_context(cluster)
        for name, database in (("PRIMARY", cluster.primary), ("SEARCHDB", cluster.searchdb)):
            cluster.env[f"FRESHET_{name}_URL"] = network.attach(database)
        cluster.primary.sql(SCHEMA)
        cluster.configure(CONFIG, columns=2, transport=transport)
        cluster.ctl("init")
        self.hosts = {}
        for number in range(6):
            host = network.add_host()
            # One replica of each column restarts from checkpoints, and the other from the search DB.
            options = ["--data-dir", directory / f"data{number}", "--checkpoint-seconds", 2] if number < 2 else []
            self.hosts[
                host.start_node(cluster, number % 2, *options) if number < 4 else host.start_feeder(cluster)
            ] = host
        cluster.sync()
        self.traffic = Traffic(cluster, seed)
        stack.callback(self.traffic.close)

    def strike(self, count):
        """Faults overlap, but never two on one kind of part, so that each column keeps a replica."""
        struck = Counter()
        due = []
        while struck.total() < count:
            due = due or self.chance.sample(FAULTS, len(FAULTS))
            how, whom = due.pop()
            together = {whom: how}
            if due and due[-1][1] not in together and struck.total() + 1 < count and self.chance.random() < 0.6:
                how, whom = due.pop()
                together[whom] = how
            with ExitStack() as recoveries:
                if "node" in together:
                    node = self.chance.choice(self.cluster.nodes)
                    recoveries.enter_context(self._out_of_rotation(node))
                for whom, how in together.items():
                    victim = node if whom == "node" else self.servers.get(whom) or self._feeder()
                    recoveries.callback(self._begin(how, victim))
                    struck[f"{how} {whom}"] += 1
                # How long a fault lasts: shorter and longer than a feeder's lease and a member's announcement.
                time.sleep(self.chance.choice([0.05, 0.3, 0.3, 1, 1.6, 3.5]))
            if self.chance.random() < 0.7:
                self.cluster.sync()
        return struck

    def _feeder(self):
        """The active one, if there is one."""
        return max(
            self.cluster.feeders, key=lambda feeder: wait_until(lambda: [feeder.metric("freshet_feeder_active")])
        )

    def _begin(self, how, victim):
        """Gives what ends the fault."""
        if how in ("kill", "crash"):
            getattr(victim, how)()
            return victim.start
        if how == "freeze":
            victim.freeze()
            return victim.thaw
        host = self.hosts[victim]
        host.drop("iif eth0", "oif eth0") if how == "cut" else host.lose_udp(50)
        return host.heal

    @contextmanager
    def _out_of_rotation(self, node):
        self.traffic.disturbances[node] += 1
        yield
        node.wait_ready()
        self.traffic.disturbances[node] += 1


def run(directory, faults, seed, transport="multicast"):
    """Prints what happened, and gives what went wrong."""
    with ExitStack() as stack:
        chaos = Chaos(stack, directory, seed, transport)
        traffic, cluster = chaos.traffic, chaos.cluster
        with repeating(traffic.search), repeating(traffic.bid), repeating(traffic.churn, pause=0.05):
            struck = chaos.strike(faults)
            cluster.sync()
        verified = cluster.ctl("verify", check=False).stdout
        print(f"Seed {seed}: {struck.total()} faults:", ", ".join(f"{n} {name}" for name, n in sorted(struck.items())))
        print(", ".join(f"{n:,} {name}" for name, n in sorted(traffic.counts.items())))
        print(verified, end="")
        failures = traffic.failures + ([] if verified.count(": equal") == 4 else ["verify found a difference"])
        failures += [f"there were no {name}" for name in ("searches", "after_xid answers") if not traffic.counts[name]]
        for service in cluster.services:
            if service.exit_code is not None or service.stop() not in (0, -signal.SIGTERM):
                failures.append(f"{service.log_path.name} ended with {service.exit_code}:\n{service.log()[-3000:]}")
        return failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=random.randrange(1 << 30))
    parser.add_argument("--transport", choices=["multicast", "unicast"], default="multicast")
    options = parser.parse_args()
    directory = Path(tempfile.mkdtemp(prefix="freshet-chaos-"))
    print(f"The logs are in {directory}")
    failures = run(directory, options.faults, options.seed, options.transport)
    print(*failures[:20], f"{len(failures)} failures", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
