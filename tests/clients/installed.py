"""Installs both clients as users do, and talks to a driver that uses one."""

import json
import os
import shutil
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def run(*command, folder, **env):
    done = subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(folder, source):
    """Makes `folder` an application with both clients, from built "packages" or a "git" URL."""
    copy, application = folder / "copy", folder / "application"
    shutil.copytree(ROOT / "clients", copy / "clients")
    shutil.copy(ROOT / "package.json", copy)
    pip, offline = [sys.executable, "-m", "pip", "-q"], ["--no-index", "--no-deps", "--no-build-isolation"]
    cache = {"npm_config_cache": str(folder / "cache")}
    if source == "git":
        commit = "git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm clients"
        run("sh", "-c", commit, folder=copy)
        for_npm, for_pip = f"git+file://{copy}", f"git+file://{copy}#subdirectory=clients/python"
    else:
        run("npm", "pack", "./copy/clients/typescript", folder=folder, **cache)
        run(*pip, "wheel", *offline, "./copy/clients/python", folder=folder)
        (for_npm,), (for_pip,) = folder.glob("*.tgz"), folder.glob("*.whl")
    application.mkdir()
    (application / "package.json").write_text('{"type": "module"}')
    run("npm", "install", "--offline", "--no-audit", "--no-fund", for_npm, folder=application, **cache)
    run(*pip, "install", *offline, "--target", ".", for_pip, folder=application)
    shutil.rmtree(copy)
    (application / "node_modules/pg").symlink_to(ROOT / "node_modules/pg")
    for driver in HERE.glob("driver.*"):
        shutil.copy(driver, application)
    return application


class Refused(Exception):
    def __init__(self, code, detail, status=None):
        super().__init__(f"{code}: {detail}")
        self.code, self.status = code, status


class Driver:
    """`driver.search(name="items", q="lamp")` is that call of the client. A bigint or a Decimal comes as a string."""

    COMMANDS = {
        "typescript": ["node", "--experimental-global-webcrypto", "driver.js"],  # for Debian 12's Node 18
        "python": [sys.executable, "driver.py", "sync"],
        "asyncio": [sys.executable, "driver.py", "async"],
    }

    def __init__(self, application, kind):
        self._process = subprocess.Popen(
            self.COMMANDS[kind], cwd=application, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def __getattr__(self, call):
        def make(**options):
            print(json.dumps([call, options]), file=self._process.stdin, flush=True)
            reply = json.loads(self._process.stdout.readline(), parse_float=Decimal)
            if "value" not in reply:
                raise Refused(**reply)
            return reply["value"]

        return make

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.communicate()
