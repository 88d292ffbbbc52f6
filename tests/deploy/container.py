"""Runs a command of the unpacked image as a container engine would: as its user, on its read-only root, with
namespaces of its own. It applies no seccomp profile and no resource limit."""

import json
import os
import signal
import subprocess
from pathlib import Path
from shlex import join

from localcluster import Process, wait_until

DEPLOY = Path(__file__).resolve().parents[2] / "deploy"


class Container(Process):
    def __init__(self, host, hosts, command, env, mounts, log_path, user=None):
        """`hosts` gives names their addresses, and `mounts` has (source, target, read_only)."""
        bundle = Path(os.environ["FRESHET_IMAGE"])
        root = bundle / "rootfs"
        image = json.loads((bundle / "config.json").read_text())["process"]
        uid, gid = user or (image["user"]["uid"], image["user"]["gid"])
        assert uid != 0
        hosts_file = log_path.with_suffix(".hosts")
        hosts_file.write_text("".join(f"{address} {name}\n" for name, address in hosts.items()))

        steps = [["hostname", next(iter(hosts))], ["mount", "--bind", root, root]]
        for source, target, read_only in [*mounts, (hosts_file, "/etc/hosts", True), ("/dev", "/dev", False)]:
            point = root / target.lstrip("/")
            point.mkdir(parents=True, exist_ok=True) if Path(source).is_dir() else point.touch()
            steps.append(["mount", "-o", "bind,ro" if read_only else "bind", source, point])
        steps += [["mount", "-t", "proc", "proc", root / "proc"], ["mount", "-o", "remount,bind,ro", root]]
        entrypoint = image["args"][: image["args"].index("--") + 1]
        variables = ["PATH=/usr/bin:/bin", *image["env"], *(f"{name}={value}" for name, value in env.items())]
        enter = ["unshare", f"--root={root}", f"--wd={image['cwd']}", f"--setuid={uid}", f"--setgid={gid}"]
        steps.append(["exec", "setpriv", "--no-new-privs", "env", "-i", *variables, *enter, *entrypoint, *command])
        script = "\n".join(join(map(str, step)) for step in steps)
        super().__init__([*host.prefix, "unshare", "--uts", "--pid", "--fork", "sh", "-ec", script], log_path)

    def signal(self, number):
        """To the container's process 1."""
        child = wait_until(lambda: subprocess.run(["pgrep", "-P", str(self.pid)], capture_output=True).stdout)
        os.kill(int(child), number)

    def terminate(self, grace):
        if self.exit_code is None:
            self.signal(signal.SIGTERM)
        return self.wait(grace)
