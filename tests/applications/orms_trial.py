"""Runs the snippets of docs/applications.md, as they stand there, with Prisma and Django:

    npm install --prefix FOLDER prisma@7 @prisma/client@7 @prisma/adapter-pg@7
    /usr/bin/python3 -m pip install --target FOLDER/py 'django==5.2.*' psycopg
    FRESHET_ORMS=FOLDER scripts/test --only tests/applications/orms_trial.py
"""

import json
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from localcluster.cluster import PROGRAMS

from tests.support.capture import ITEMS_CONFIG, ITEMS_SCHEMA

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "applications.md").read_text()
MAILER = '[consumers.mailer]\nevents = ["ITEM.*"]\nroles = ["owner"]\n'
PRISMA_SCHEMA = """
generator client {
  provider = "prisma-client-js"
  output   = "client"
}
datasource db {
  provider = "postgresql"
}
model Item {
  id    BigInt @id
  title String
  price Int?
  @@map("items")
}
"""
DJANGO_MODELS = """
from django.db import models

class Item(models.Model):
    title = models.TextField()
    price = models.IntegerField()

    class Meta:
        db_table = "items"
"""


def snippets(language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", PAGE)


def run(folder, *command, **env):
    done = subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def orms():
    return Path(os.environ["FRESHET_ORMS"]).resolve()


def test_prisma(make_cluster, orms, tmp_path):
    cluster = make_cluster(ITEMS_CONFIG + MAILER, ITEMS_SCHEMA + "update items set title = 'lamp' where id = 1").start()
    (tmp_path / "node_modules").symlink_to(orms / "node_modules")
    (tmp_path / "schema.prisma").write_text(PRISMA_SCHEMA)
    # Generating a client does not use the engine for migrations, which the command would first download.
    run(
        tmp_path,
        "node_modules/.bin/prisma",
        "generate",
        PRISMA_SCHEMA_ENGINE_BINARY="/bin/false",
        CHECKPOINT_DISABLE="1",
    )
    after_now, after_xid, events = snippets("js")
    url = f"postgresql://owner@127.0.0.1:{cluster.primary.server.port}/{cluster.primary.name}"
    (tmp_path / "main.mjs").write_text(
        f"""
        import assert from "node:assert/strict";
        import {{ PrismaPg }} from "@prisma/adapter-pg";
        import {{ PrismaClient }} from "./client/index.js";
        const prisma = new PrismaClient({{ adapter: new PrismaPg({{ connectionString: "{url}" }}) }});
        const FRESHET = "{cluster.node.url}";
        {after_now}{after_xid}{events}
        await assert.rejects(prisma.$queryRaw`select pg_current_xact_id()`);
        console.log(JSON.stringify({{ price: hits[0].doc.price, xid, keys: events.map((event) => event.key) }}));
        await prisma.$disconnect();
        """
    )
    seen = json.loads(run(tmp_path, "node", "main.mjs"))
    assert (seen["price"], seen["keys"]) == (250, ["1"])
    assert cluster.node.search("items", q="lamp", after_xid=seen["xid"])["hits"][0]["doc"]["price"] == 260
    assert cluster.primary.value("select count(*) from freshet.queue") == 0


def test_django(database, orms, tmp_path):
    after_xid, runner = snippets("python")
    server = database.server
    settings = {"ENGINE": "django.db.backends.postgresql", "NAME": database.name, "USER": "postgres"}
    settings |= {"HOST": str(server.directory), "PORT": server.port}
    files = {
        "freshet.toml": ITEMS_CONFIG,
        "settings.py": f"DATABASES = {{'default': {settings}}}\nINSTALLED_APPS = ['shop']\nSECRET_KEY = 'x'\n"
        "DEFAULT_AUTO_FIELD = 'django.db.models.BigAutoField'\nTEST_RUNNER = 'runner.FreshetRunner'\n",
        "runner.py": runner,
        "shop/__init__.py": "",
        "shop/models.py": DJANGO_MODELS,
        "shop/tests.py": f"""
import json
from urllib.request import urlopen
from django.db import connection, transaction
from django.test import TransactionTestCase
from shop.models import Item

def prices(freshness):
    answer = json.load(urlopen(f"http://127.0.0.1:7580/v1/collections/items/search?timeout_ms=30000&{{freshness}}"))
    return [hit["doc"]["price"] for hit in answer["hits"]]

class Search(TransactionTestCase):
    def test_1_a_write_is_read(self):
        Item.objects.create(id=1, title="lamp", price=5)
{textwrap.indent(after_xid, " " * 8)}
        self.assertEqual(prices(f"after_xid={{xid}}"), [260])

    def test_2_the_flush_between_tests_is_seen(self):
        self.assertEqual(prices("after=now"), [])
""",
    }
    (tmp_path / "shop").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    env = {"PYTHONPATH": f"{orms}/py", "DJANGO_SETTINGS_MODULE": "settings", "PATH": f"{PROGRAMS}:{os.environ['PATH']}"}

    def django(*args):
        return run(tmp_path, sys.executable, "-m", "django", *args, **env)

    django("makemigrations", "shop")
    assert "Ran 2 tests" in django("test", "--noinput")

    django("migrate")
    url = server.url(database.name)
    run(tmp_path, PROGRAMS / "freshetctl", "init", FRESHET_PRIMARY_URL=url)
    django("makemigrations", "--check")
    (tmp_path / "shop/models.py").write_text(DJANGO_MODELS.replace("IntegerField", "BigIntegerField"))
    django("makemigrations", "shop")
    assert "0002" in django("migrate")
    run(tmp_path, PROGRAMS / "freshetctl", "init", FRESHET_PRIMARY_URL=url)
    run(tmp_path, PROGRAMS / "freshetctl", "init", "--check", FRESHET_PRIMARY_URL=url)
