"""The Compose file's commands, environment and mounts, run from the image. scripts/test-deploy runs this."""

import json
import os
import subprocess
import urllib.request
from pathlib import Path

from localcluster import wait_until
from localcluster.network import Network

from tests.deploy.container import DEPLOY, Container


def stand_in_for_postgres(server, service, network):
    """Does what the image `postgres` makes of its variables and its first script."""
    user, password = service["environment"]["POSTGRES_USER"], service["environment"]["POSTGRES_PASSWORD"]
    database = server.create_database(user)
    with database.connect(user="postgres") as admin:
        admin.execute(f"create role {user} superuser login password '{password}'; set role {user}")
        admin.execute(Path(service["volumes"][0]["source"]).read_text())
    with (server.data / "pg_hba.conf").open("a") as rules:
        rules.write(f"host all {user} {network.address}/24 md5\n")
    server.port = 5432
    server.process.command.append("--port=5432")
    network.attach(database)
    return database


def test_the_books_are_searched_and_a_change_arrives_by_datagram(make_postgres, tmp_path):
    command = ["docker-compose", "-f", DEPLOY / "compose.yaml", "config", "--format", "json"]
    services = json.loads(subprocess.check_output(command))["services"]
    with Network() as network:
        database = stand_in_for_postgres(make_postgres(), services.pop("postgres"), network)
        hosts = {name: network.add_host() for name in services}

        def start(name):
            mounts = []
            for volume in services[name]["volumes"]:
                source = tmp_path / volume["source"]
                if volume["type"] == "volume":  # which takes the owner of the image's folder
                    source.mkdir()
                    owner = os.stat(os.environ["FRESHET_IMAGE"] + "/rootfs" + volume["target"])
                    os.chown(source, owner.st_uid, owner.st_gid)
                mounts.append((source, volume["target"], volume.get("read_only")))
            names = {name: hosts[name].address, "postgres": network.address}
            service = services[name]
            log = tmp_path / f"{name}.log"
            return Container(hosts[name], names, service["command"], service["environment"], mounts, log)

        def get(target):
            port = services["node"]["ports"][0]["target"]
            return json.load(urllib.request.urlopen(f"http://{hosts['node'].address}:{port}{target}", timeout=60))

        init = start("init")
        assert init.wait(300) == 0, init.log()
        running = [start(name) for name in services if name != "init"]
        wait_until(lambda: get("/v1/status")["health"]["verdict"] == "healthy", "a healthy cluster")
        with database.connect(user="postgres") as admin:
            admin.execute("update books set year = 1872 where title = 'Middlemarch'")
        [hit] = get("/v1/collections/books/search?q=middlemarch&after=now&timeout_ms=30000")["hits"]
        assert hit["doc"]["year"] == 1872
        wait_until(lambda: get("/v1/status")["node"]["replicas"][0]["source"] == "datagrams", "datagrams")
        assert [container.terminate(30) for container in running] == [0, 0, 0]
