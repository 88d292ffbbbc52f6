"""Upgrades two feeders, two workers and 2 columns × 2 nodes as docs/operations.md says, under writes and searches."""

import argparse
import random
import shutil
import tempfile
import threading
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from localcluster import Cluster, Postgres, wait_until

from tests.support.capture import repeating
from tests.support.live import Live
from tests.upgrade.searches import CONFIG, KEYS, PAGED, QUESTIONS, all_ids, first_page, keeps

BID = """
with bid as (insert into bids (item_id) values (%(id)s))
update items set price = price + 1 where id = %(id)s returning price, pg_current_xact_id()::text
"""
CHURN = """
with gone as (delete from notes where id = %(id)s + 1)
insert into notes values (%(id)s, md5(random()::text)) on conflict (id) do update set title = excluded.title
"""
WATCHED_ITEM = 1  # which only the check of live searches bids on


class Upgrade:
    def __init__(self, cluster, new):
        self.cluster = cluster
        self.db = cluster.primary
        self.new = new
        self.chance = random.Random(1)
        self.counts = Counter()

    def start_old(self):
        cluster = self.cluster
        cluster.key = KEYS["ops"]
        cluster.start(replicas=0)
        # One replica of each column restarts from its checkpoint, and the other from the search DB.
        for number in range(4):
            cluster.start_node(number % 2, *(["--data-dir", cluster.directory / f"data{number}"] if number < 2 else []))
        cluster.sync()
        cluster.start_feeder()
        cluster.start_worker()
        cluster.start_worker()
        # Whoever holds a node's lock keeps searches away from it, as a load balancer would.
        self.rotation = {node: threading.Lock() for node in cluster.nodes}

        self.answers = {name: question(cluster.node) for name, question in QUESTIONS.items()}
        self.old_pages = [first_page(cluster.node, *paged) for paged in PAGED]
        self.paged_ids = [all_ids([cluster.node], *paged, page) for paged, page in zip(PAGED, self.old_pages)]
        assert all(page["next"] for page in self.old_pages)
        self.db.sql("select freshet.emit('FRAGILE', 'letter')")
        wait_until(lambda: "letter" in cluster.ctl("events", "dead", "--json").stdout, "a dead letter")
        wait_until(lambda: self.db.value("select count(*) from ticks"), "a run of the job")
        folded = "select count(distinct col) = 2 from freshet_search.base"
        wait_until(lambda: cluster.searchdb.value(folded), "a base in each column", 300)

    def search(self):
        node = self.chance.choice(self.cluster.nodes)
        with self.rotation[node]:
            self._compare(node, self.chance.choice(list(QUESTIONS)))

    def write(self, connection):
        connection.execute(CHURN, {"id": self.chance.randint(290, 400)})
        id = self.chance.randint(WATCHED_ITEM + 1, 240)
        price, xid = connection.execute(BID, {"id": id}).fetchone()
        node = self.chance.choice(self.cluster.nodes)
        with self.rotation[node]:
            found = node.search("items", filter=f"_id = {id}", include_expired=True, after_xid=xid, timeout_ms=60_000)
        assert [hit["doc"]["price"] for hit in found["hits"]] == [price], f"after the bid of {price}: {found}"
        self.counts["bids read back"] += 1

    def run(self):
        cluster = self.cluster
        self.check("the old release")
        cluster.programs = self.new
        cluster.ctl("init")
        assert "upgrade it first" in cluster.ctl("rotate-secret", check=False).stderr
        self.check("the new init")
        # Any process may crash before its turn, and then comes back as it was.
        for service in (cluster.nodes[3], cluster.workers[1], self._feeders()[0]):
            self._restart(service)
        self.check("restarts of the old programs")
        # In this order a new node has only old ones to call, and later an old node only new ones.
        for node in cluster.nodes:
            self._replace(node)
            self.check(f"the new {node.log_path.stem}")
        for service in [*self._feeders(), *cluster.workers]:
            self._replace(service)
            self.check(f"the new {service.log_path.stem}", nodes=[self.chance.choice(cluster.nodes)])
        cluster.configure(CONFIG, encrypt=True)
        for service in [*cluster.nodes, *self._feeders()]:
            self._restart(service)
        cluster.ctl("rotate-secret")
        self.check("the switch to encryption, and a new secret")

    def check(self, stage, nodes=None):
        """Every question and cursor on each node, a push to a live search, and progress of events and the job."""
        print(f"After {stage}")
        everyone = self.cluster.nodes
        bids, ticks = self.db.sql("select (select count(*) from bids), (select count(*) from ticks)")[0]
        for node in nodes or everyone:
            for name in QUESTIONS:
                self._compare(node, name)
            for paged, ids in zip(PAGED, self.paged_ids):
                found = all_ids(self.chance.sample(everyone, len(everyone)), *paged, first_page(node, *paged))
                assert sorted(found) == sorted(ids), f"the pages of {paged} from {node.log_path.stem}: {found}"
            with Live(node, filter=f"_id = {WATCHED_ITEM}", key=KEYS["ops"]) as live:
                live.next()
                price = self.db.value(BID, {"id": WATCHED_ITEM})
                live.until(lambda result: result["hits"][0]["doc"]["price"] == price)
        for paged, page, ids in zip(PAGED, self.old_pages, self.paged_ids):
            assert all_ids(everyone, *paged, page) == ids, f"the old cursor of {paged}"
        wait_until(lambda: self.db.value("select count(*) from handled") > bids, "the consumer to go on")
        wait_until(lambda: self.db.value("select count(*) from ticks") > ticks, "the job to go on")
        for service in self.cluster.services:
            assert service.exit_code is None, f"{service.log_path.stem} has ended: {service.log()[-2000:]}"

    def audit(self):
        """Nothing was lost or repeated, once the writes have stopped."""
        cluster, db = self.cluster, self.db
        bids = db.sql("select id from bids order by id")
        wait_until(lambda: db.value("select count(*) from handled") >= len(bids), "the consumer to finish")
        assert db.sql("select bid from handled order by bid") == bids
        pulled = []
        while events := db.sql("select key::bigint, receipt from freshet.receive('pulled', 1000, '1 min')"):
            assert db.value("select freshet.ack_all(%s)", [[receipt for _, receipt in events]]) == len(events)
            pulled += [(key,) for key, _ in events]
        assert sorted(pulled) == bids
        assert db.value("select count(*) = count(distinct at) from ticks"), "a run of the job was repeated"
        db.sql("update switch set broken = false")
        cluster.ctl("events", "replay", "fragile", "--all")
        assert wait_until(lambda: db.sql("select key from mended"), "the old dead letter") == [("letter",)]

        cluster.ctl("init", "--check")
        cluster.ctl("status")
        assert cluster.ctl("verify").stdout.count(": equal") == 8
        cluster.ctl("reindex")
        for name in QUESTIONS:
            self._compare(cluster.node, name)
        xid = db.write("update sellers set name = 'renamed' where id = 5")
        assert cluster.node.search("items", filter="seller = 'renamed'", after_xid=xid)["total"] == 20

    def _compare(self, node, name):
        answer = QUESTIONS[name](node)
        assert keeps(self.answers[name], answer), f"{node.log_path.stem}, {name}:\n{answer}\n{self.answers[name]}"
        self.counts["searches"] += 1

    def _feeders(self):
        """The standby first."""
        feeders = self.cluster.feeders
        wait_until(lambda: sum(feeder.metric("freshet_feeder_active") for feeder in feeders) == 1, "an active feeder")
        return sorted(feeders, key=lambda feeder: feeder.metric("freshet_feeder_active"))

    def _restart(self, service):
        with self.rotation.get(service, ExitStack()):
            assert service.stop() == 0, f"{service.log_path.stem} did not stop cleanly: {service.log()[-2000:]}"
            service.start()
            service.wait_ready("/readyz" if service in self.rotation else "/healthz")

    def _replace(self, service):
        service.command[0] = str(self.new / Path(service.command[0]).name)
        self._restart(service)
        # Other rules for cutting text are the one reason for which a node may load anew.
        if "--data-dir" in service.command and service.metric("freshet_subscribe_loads_total"):
            assert "text analysis" in service.log(), f"the old checkpoint was not used: {service.log()[-2000:]}"
            print(f"{service.log_path.stem} set its checkpoint aside, as the text analysis has changed")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path, help="the folder of the old programs")
    parser.add_argument("new", type=Path)
    parser.add_argument("--transport", choices=["multicast", "unicast"], default="multicast")
    options = parser.parse_args()
    directory = Path(tempfile.mkdtemp(prefix="freshet-upgrade-"))
    print(f"If it fails, the logs stay in {directory}")

    with Postgres(durable=False) as server:
        with Cluster(directory, server.create_database(), server.create_database(), options.old.resolve()) as cluster:
            cluster.primary.sql(Path(__file__).with_name("shop.sql").read_text())
            cluster.configure(CONFIG, columns=2, transport=options.transport)
            upgrade = Upgrade(cluster, options.new.resolve())
            upgrade.start_old()
            with cluster.primary.connect() as writer:
                with repeating(upgrade.search, pause=0.02), repeating(lambda: upgrade.write(writer), pause=0.02):
                    upgrade.run()
            upgrade.audit()
    print("Nothing failed and nothing was lost:", ", ".join(f"{n:,} {name}" for name, n in upgrade.counts.items()))
    shutil.rmtree(directory)


if __name__ == "__main__":
    main()
