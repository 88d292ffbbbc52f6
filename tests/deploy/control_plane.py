"""A real etcd, API server and controller manager, in the test's own network."""

import json
import os
import secrets
import ssl
import subprocess
import urllib.error
import urllib.request

from localcluster import Process, free_port, wait_until

NAMESPACE = "shop"
CORE = f"/api/v1/namespaces/{NAMESPACE}"
CONTROLLERS = "deployment,replicaset,statefulset,job,disruption,endpointslice,garbagecollector,serviceaccount"


class ControlPlane:
    def __init__(self, folder, address):
        self.folder = folder
        self.token = secrets.token_hex()
        port, etcd, peer = free_port(), f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}"
        self.url = f"https://127.0.0.1:{port}"
        (folder / "tokens").write_text(f"{self.token},trial,1,system:masters\n")
        key, certificate = folder / "key.pem", folder / "certificate.pem"
        subprocess.run(
            "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=trial -addext subjectAltName=IP:127.0.0.1".split()
            + ["-keyout", key, "-out", certificate],
            check=True,
            capture_output=True,
        )
        self.tls = ssl.create_default_context(cafile=certificate)
        self.kubeconfig = folder / "kubeconfig"
        config = {
            "clusters": [{"name": "trial", "cluster": {"server": self.url, "certificate-authority": str(certificate)}}],
            "users": [{"name": "trial", "user": {"token": self.token}}],
            "contexts": [{"name": "trial", "context": {"cluster": "trial", "user": "trial", "namespace": NAMESPACE}}],
        }
        self.kubeconfig.write_text(
            json.dumps({"apiVersion": "v1", "kind": "Config", "current-context": "trial"} | config)
        )
        self.kubeconfig.chmod(0o600)

        self.processes = []
        self._start("etcd", listen_client_urls=etcd, advertise_client_urls=etcd, listen_peer_urls=peer)
        self._start(
            "kube-apiserver",
            etcd_servers=etcd,
            bind_address="127.0.0.1",
            advertise_address=address,
            secure_port=port,
            tls_cert_file=certificate,
            tls_private_key_file=key,
            token_auth_file=folder / "tokens",
            authorization_mode="RBAC",
            service_account_issuer=self.url,
            service_account_key_file=key,
            service_account_signing_key_file=key,
            service_cluster_ip_range="10.78.0.0/24",
        )
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        wait_until(
            lambda: self.call("POST", "/api/v1/namespaces", {"metadata": {"name": NAMESPACE, "labels": labels}}),
            "the API server",
            300,
        )
        self._start(
            "kube-controller-manager",
            kubeconfig=self.kubeconfig,
            controllers=CONTROLLERS,
            leader_elect="false",
            secure_port=0,
        )
        wait_until(lambda: self.call("GET", f"{CORE}/serviceaccounts/default"), "the controllers", 300)

    def _start(self, program, **options):
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
        self.processes.append(Process([program, *flags], self.folder / f"{program}.log"))

    def call(self, method, path, body=None):
        """Raises `urllib.error.HTTPError`, with the server's words."""
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": kind}
        request = urllib.request.Request(self.url + path, body and json.dumps(body).encode(), headers, method=method)
        try:
            with urllib.request.urlopen(request, context=self.tls, timeout=60) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            error.msg = error.read().decode()
            raise

    def items(self, group, kind):
        return self.call("GET", f"/{group}/namespaces/{NAMESPACE}/{kind}")["items"]

    def helm(self, *args):
        env = {"PATH": os.environ["PATH"], "HOME": self.folder, "KUBECONFIG": self.kubeconfig}
        return subprocess.run(["helm", *map(str, args)], env=env, capture_output=True, text=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in reversed(self.processes):
            process.kill()
