"""Stands in for the scheduler and a kubelet: runs each of the API server's pods on a new host, and reports on it."""

import base64
import os
import re
import subprocess
import threading
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from tests.deploy.container import Container
from tests.deploy.control_plane import CORE

NODE = "trial"


class Pod:
    def __init__(self, plane, manifest, host):
        self.plane = plane
        self.host = host
        self.name = manifest["metadata"]["name"]
        self.uid = manifest["metadata"]["uid"]
        self.labels = manifest["metadata"]["labels"]
        self.spec = manifest["spec"]
        [self.main] = self.spec["containers"]
        self.folder = plane.folder / "pods" / f"{self.name}-{self.uid[:8]}"
        self.deleted = threading.Event()

    def run(self):
        self.folder.mkdir(parents=True)
        binding = {"metadata": {"name": self.name}, "target": {"kind": "Node", "name": NODE}}
        self.plane.call("POST", f"{CORE}/pods/{self.name}/binding", binding)
        self.volumes = {volume["name"]: self.make_volume(volume) for volume in self.spec["volumes"]}
        if self.spec["restartPolicy"] == "Never":
            self.run_to_completion()
        else:
            self.serve()
        subprocess.run(["ip", "link", "set", self.host.name, "down"], check=True)
        self.deleted.wait()
        try:
            self.plane.call(
                "DELETE", f"{CORE}/pods/{self.name}", {"gracePeriodSeconds": 0, "preconditions": {"uid": self.uid}}
            )
        except urllib.error.HTTPError as error:
            assert error.code in (404, 409), error

    def run_to_completion(self):
        statuses = {}
        for kind, field in [("initContainers", "initContainerStatuses"), ("containers", "containerStatuses")]:
            for spec in self.spec.get(kind, []):
                code = self.start(spec, spec["args"], spec["name"]).wait(600)
                state = {"name": spec["name"], "state": {"terminated": {"exitCode": code}}}
                statuses.setdefault(field, []).append(state)
                if code != 0:
                    return self.report("Failed", **statuses)
        self.report("Succeeded", **statuses)

    def serve(self):
        container = self.start(self.main, self.main["args"], self.main["name"])
        was_ready = None
        while not self.deleted.wait(0.5):
            assert container.exit_code is None, f"{self.name} ended with {container.exit_code}: {container.log()}"
            if (ready := self.probe("readinessProbe") and self.probe("livenessProbe")) != was_ready:
                self.report("Running", was_ready := ready)
        if hook := self.main.get("lifecycle", {}).get("preStop"):
            assert self.execute(*hook["exec"]["command"]).exit_code == 0
        assert container.terminate(self.spec["terminationGracePeriodSeconds"]) == 0, container.log()

    def probe(self, kind):
        target = self.main[kind]["httpGet"]
        try:
            urllib.request.urlopen(f"http://{self.host.address}:{target['port']}{target['path']}", timeout=20).close()
            return True
        except OSError:
            return False

    def report(self, phase, ready=False, **statuses):
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        conditions = [{"type": "Ready", "status": str(ready), "lastTransitionTime": now}]
        status = {"phase": phase, "podIP": self.host.address, "conditions": conditions, **statuses}
        self.plane.call("PATCH", f"{CORE}/pods/{self.name}/status", {"status": status})

    def execute(self, *command):
        """Like `kubectl exec`. Gives the ended process."""
        done = self.start(self.main, command, f"exec{len(list(self.folder.iterdir()))}")
        done.wait(300)
        return done

    def log(self):
        return (self.folder / f"{self.main['name']}.log").read_text()

    def start(self, spec, command, log_name):
        fields = {"metadata.name": self.name, "status.podIP": self.host.address}
        env = {
            each["name"]: each["value"] if "value" in each else fields[each["valueFrom"]["fieldRef"]["fieldPath"]]
            for each in spec["env"]
        }
        command = [re.sub(r"\$\((\w+)\)", lambda name: env[name[1]], word) for word in command]
        mounts = [
            (self.volumes[each["name"]], each["mountPath"], each.get("readOnly")) for each in spec["volumeMounts"]
        ]
        user = self.spec["securityContext"]["runAsUser"], self.spec["securityContext"]["runAsGroup"]
        hosts = {self.name: self.host.address}
        return Container(self.host, hosts, command, env, mounts, self.folder / f"{log_name}.log", user)

    def make_volume(self, volume):
        claim = volume.get("persistentVolumeClaim")
        folder = self.plane.folder / "claims" / claim["claimName"] if claim else self.folder / volume["name"]
        folder.mkdir(parents=True, exist_ok=True)
        files = {}
        if source := volume.get("configMap"):
            texts = self.plane.call("GET", f"{CORE}/configmaps/{source['name']}")["data"]
            files = {name: text.encode() for name, text in texts.items()}
        elif source := volume.get("projected"):
            for secret in (each["secret"] for each in source["sources"]):
                data = self.plane.call("GET", f"{CORE}/secrets/{secret['name']}")["data"]
                files |= {item["path"]: base64.b64decode(data[item["key"]]) for item in secret["items"]}
        for name, content in files.items():
            (folder / name).write_bytes(content)
            (folder / name).chmod(source["defaultMode"])
        for path in [folder, *(folder / name for name in files)]:
            os.chown(path, 0, self.spec["securityContext"]["fsGroup"])
        folder.chmod(0o2770)
        return folder


class Kubelet:
    def __init__(self, plane, network):
        self.plane = plane
        self.network = network
        self.pods = {}  # all that there were, by uid
        self._runs = []
        self._stop = threading.Event()
        self._threads = ThreadPoolExecutor(max_workers=100)
        plane.call("POST", "/api/v1/nodes", {"metadata": {"name": NODE}})
        self._runs.append(self._threads.submit(self._watch))

    def running(self, component=None):
        """The hooks' pods aside."""
        pods = [pod for pod in list(self.pods.values()) if pod.spec["restartPolicy"] == "Always"]
        pods = [pod for pod in pods if not pod.deleted.is_set()]
        return [pod for pod in pods if component in (None, pod.labels["app.kubernetes.io/component"])]

    def raise_failures(self):
        for run in self._runs:
            if run.done():
                run.result()

    def _watch(self):
        while not self._stop.wait(0.5):
            listed = self.plane.items("api/v1", "pods")
            wanted = {pod["metadata"]["uid"]: pod for pod in listed if "deletionTimestamp" not in pod["metadata"]}
            for uid in wanted.keys() - self.pods.keys():
                self.pods[uid] = Pod(self.plane, wanted[uid], self.network.add_host())
                self._runs.append(self._threads.submit(self.pods[uid].run))
            for uid in self.pods.keys() - wanted.keys():
                self.pods[uid].deleted.set()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._runs[0].exception()
        for pod in self.pods.values():
            pod.deleted.set()
        self._threads.shutdown()
        for log in sorted(self.plane.folder.glob("pods/*/*.log")):
            print(f"--- {log.parent.name}/{log.name}\n{log.read_text()[-1500:]}")
        self.raise_failures()
