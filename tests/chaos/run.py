"""Strikes a cluster of two feeders and 2 columns × 2 nodes on hosts of their own, a worker and two database servers."""

import argparse
import random
import signal
import subprocess
import sys
import tempfile
import time
import tomllib
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path

from localcluster import Cluster, Postgres, wait_until
from localcluster.network import Network

from bench import heavy
from tests.chaos import primary
from tests.chaos.traffic import CONFIG, MISCOUNTED, SCHEMA, UNMATCHED, Traffic
from tests.support.capture import repeating

# Faults overlap, but never two on one part, so that each column keeps a replica. They begin in this order.
PARTS = {
    "load": list(heavy.LOADS),
    "primary": 2 * ["crash"] + ["hang", "fail over", "fail over and lose commits", "reindex", *primary.MIGRATIONS],
    "searchdb": 2 * ["crash"],
    "feeder": 2 * ["kill", "freeze", "cut", "lose"],
    "node": 2 * ["kill", "freeze", "cut", "lose"],
    "worker": ["kill", "freeze"],
}
FAULTS = [(part, how) for part, ways in PARTS.items() for how in ways]
# How long faults last: shorter and longer than a feeder's lease and a member's announcement.
SECONDS = [0.05, 0.3, 0.3, 1, 1.6, 3.5]
PAUSE = 0.015
# Saved searches are verified like a collection.
COLLECTIONS = sum(len(tomllib.loads(CONFIG + heavy.CONFIG)[kind]) for kind in ("collections", "alerts"))
SERVER_SETTINGS = {"wal_keep_size": "1GB", "shared_buffers": "32MB"}


@contextmanager
def between(begin, end):
    begin()
    yield
    end()


class Chaos:
    def __init__(self, stack, directory, seed, transport):
        self.chance = random.Random(seed)
        network = stack.enter_context(Network())
        servers = [stack.enter_context(Postgres(SERVER_SETTINGS, durable=False)) for _ in range(2)]
        self.cluster = cluster = Cluster(directory, *(server.create_database() for server in servers))
        stack.enter_context(cluster)
        for name, database in (("PRIMARY", cluster.primary), ("SEARCHDB", cluster.searchdb)):
            cluster.env[f"FRESHET_{name}_URL"] = network.attach(database)
        cluster.primary.sql(SCHEMA)
        heavy.create_tables(cluster.primary, heavy.SMALL)
        cluster.configure(CONFIG + heavy.CONFIG, columns=2, transport=transport)
        cluster.ctl("init")
        self.hosts = {}
        for number in range(6):
            host = network.add_host()
            # One replica of each column restarts from checkpoints, and the other from the search DB.
            options = ["--data-dir", directory / f"data{number}", "--checkpoint-seconds", 2] if number < 2 else []
            self.hosts[
                host.start_node(cluster, number % 2, *options) if number < 4 else host.start_feeder(cluster)
            ] = host
        cluster.start_worker()
        cluster.sync()
        self.traffic = Traffic(cluster, seed)
        stack.callback(self.traffic.close)

    def strike(self, count):
        struck = Counter()
        deck = []
        with (self.cluster.directory / "faults.log").open("w", buffering=1) as log:
            while struck.total() < count:
                deck = deck or self.chance.sample(FAULTS, len(FAULTS))[: count - struck.total()]
                together = self._deal(deck)
                print(time.strftime("%T"), together, file=log)
                with ExitStack() as faults:
                    for part, how in together.items():
                        faults.enter_context(self._fault(part, how))
                    time.sleep(self.chance.choice(SECONDS))
                self._readmit_nodes()
                struck.update(f"{part}: {how}" for part, how in together.items())
                if self.chance.random() < 0.7:
                    self.cluster.sync()
        return struck

    def _deal(self, deck):
        """Takes the first fault from the deck, and for most other parts their next."""
        together = {}
        for part in PARTS:
            ways = [how for whom, how in deck if whom == part]
            if ways and (part == deck[0][0] or self.chance.random() < 0.6):
                together[part] = ways[0]
        for fault in together.items():
            deck.remove(fault)
        return together

    def _fault(self, part, how):
        cluster = self.cluster
        if part == "load":
            return heavy.LOADS[how](heavy.Stage(cluster, self.chance.choice(cluster.nodes), heavy.SMALL))
        if how == "crash":
            server = getattr(cluster, part).server
            return between(server.crash, server.start)
        if part == "primary":
            return self._fault_of_primary(how)
        if part == "node":
            node = self.chance.choice(cluster.nodes)
            self.traffic.disturbances[node] += 1
            return self._fault_of_process(how, node)
        return self._fault_of_process(how, self._feeder() if part == "feeder" else cluster.workers[0])

    def _fault_of_primary(self, how):
        if how in primary.MIGRATIONS:
            return primary.migrating(self.cluster, how)
        if how.startswith("fail over"):
            return primary.failing_over(self.cluster, self.traffic, lossy=how != "fail over")
        return {"hang": primary.hanging, "reindex": primary.reindexing}[how](self.cluster)

    def _fault_of_process(self, how, victim):
        if how == "kill":
            return between(victim.kill, victim.start)
        if how == "freeze":
            return between(victim.freeze, victim.thaw)
        host = self.hosts[victim]
        return between(lambda: host.drop("iif eth0", "oif eth0") if how == "cut" else host.lose_udp(50), host.heal)

    def _readmit_nodes(self):
        """Only once all faults have ended: a node may need the search DB to get ready."""
        for node in self.cluster.nodes:
            if self.traffic.disturbances[node] % 2:
                node.wait_ready()
                self.traffic.disturbances[node] += 1

    def _feeder(self):
        """The active one, if there is one."""
        return max(
            self.cluster.feeders, key=lambda feeder: wait_until(lambda: [feeder.metric("freshet_feeder_active")])
        )


def drift(cluster):
    """The feeder's own audit mends what capture has missed, which would hide it from `verify`. After a fail-over that
    lost commits, the old generation rightly differs until the new one is current."""
    rebuilding = False
    for line in sorted(line for feeder in cluster.feeders for line in feeder.log().splitlines()):
        rebuilding = "building a new generation" in line or (rebuilding and "is now current" not in line)
        if "found drift" in line and not rebuilding:
            yield line


def wrong_alerts(cluster, bids_sent):
    try:
        wait_until(lambda: not cluster.primary.sql(UNMATCHED), "each match's event", 120)
    except TimeoutError:
        yield f"these matches raised no event: {cluster.primary.sql(UNMATCHED)[:20]}"
    for (wish, item), count in Counter(cluster.primary.sql("table matched")).items():
        if count > 1 or not 1 <= wish <= bids_sent[item]:
            yield f"search {wish} and item {item} raised {count} events, after {bids_sent[item]} bids"


def audit(cluster, traffic):
    """Gives what is wrong once all is quiet."""
    cluster.sync()
    building = "select from freshet_search.generation where state = 'building'"
    wait_until(lambda: not cluster.searchdb.sql(building), "the last reindex to end", 120)
    verified = cluster.ctl("verify", check=False)
    if verified.returncode != 0 or verified.stdout.count(": equal") != len(cluster.nodes) * COLLECTIONS:
        yield f"verify found a difference:\n{verified.stdout}{verified.stderr}"
    try:
        wait_until(lambda: not cluster.primary.sql(MISCOUNTED), "each bid's event to be handled once", 120)
    except TimeoutError:
        yield f"the events of these items were lost or repeated: {cluster.primary.sql(MISCOUNTED)[:20]}"
    yield from wrong_alerts(cluster, traffic.bids_sent)
    yield from drift(cluster)
    for service in cluster.services:
        if service.exit_code is not None or service.stop() not in (0, -signal.SIGTERM):
            yield f"{service.log_path.name} ended with {service.exit_code}:\n{service.log()[-3000:]}"


def run(directory, faults, seed, transport="multicast", pause=PAUSE):
    """Prints what happened, and gives what went wrong. `pause` is the time between searches, and between bids."""
    with ExitStack() as stack:
        chaos = Chaos(stack, directory, seed, transport)
        traffic, cluster = chaos.traffic, chaos.cluster
        with repeating(traffic.search, pause), repeating(traffic.bid, pause), repeating(traffic.churn, 10 * pause):
            struck = chaos.strike(faults)
            cluster.sync()
        print(f"Seed {seed}: {struck.total()} faults:", ", ".join(f"{n} {name}" for name, n in sorted(struck.items())))
        print(", ".join(f"{n:,} {name}" for name, n in sorted(traffic.counts.items())))
        idle = [f"there were no {name}" for name in ("searches", "after_xid answers") if not traffic.counts[name]]
        return [*traffic.failures, *idle, *audit(cluster, traffic)]


def run_side_by_side(options):
    """A cluster mostly waits for a fault to end or a lease to run out, so several share the cores well."""
    isolate = Path(__file__).resolve().parents[2] / "scripts" / "isolate"
    command = [isolate, sys.executable, "-m", "tests.chaos.run", "--clusters=1", f"--transport={options.transport}"]
    shares = [len(range(number, options.faults, options.clusters)) for number in range(options.clusters)]
    runs = [
        subprocess.Popen([*command, f"--faults={share}", f"--seed={options.seed + number}", f"--pause={options.pause}"])
        for number, share in enumerate(shares)
    ]
    failed = sum(run.wait() != 0 for run in runs)
    print(f"{failed} of {len(runs)} clusters failed")
    return 1 if failed else 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=200, help="in all")
    parser.add_argument("--clusters", type=int, default=3, help="that share the faults; each takes the next seed")
    parser.add_argument("--seed", type=int, default=random.randrange(1 << 30))
    parser.add_argument("--transport", choices=["multicast", "unicast"], default="multicast")
    parser.add_argument("--pause", type=float, default=PAUSE, help="seconds between searches, and between bids")
    options = parser.parse_args()
    if options.clusters > 1:
        return run_side_by_side(options)
    directory = Path(tempfile.mkdtemp(prefix="freshet-chaos-"))
    print(f"The logs of seed {options.seed} are in {directory}")
    failures = run(directory, options.faults, options.seed, options.transport, options.pause)
    print(*failures[:20], f"Seed {options.seed}: {len(failures)} failures", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
