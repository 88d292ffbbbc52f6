"""A Freshet process, and requests to it."""

import http.client
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from .process import Process, wait_until


@dataclass
class Response:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self) -> str:
        return self.body.decode()

    def json(self, **options: Any) -> Any:
        return json.loads(self.body, **options)


class Service(Process):
    """A node, feeder or worker that listens at `address`. Requests carry `key`, if one is set."""

    def __init__(self, command: Sequence[object], log_path: Path, env: Mapping[str, str], address: str) -> None:
        super().__init__([*command, "--listen", address], log_path, env)
        self.address = address
        self.url = f"http://{address}"
        self.key: str | None = None

    def request(
        self, method: str, target: str, body: object = None, headers: Mapping[str, str] | None = None
    ) -> Response:
        """A body that is neither text nor bytes goes as JSON. Raises OSError if there is no answer."""
        sent = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        if body is not None and not isinstance(body, str | bytes):
            body = json.dumps(body)
            sent["Content-Type"] = "application/json"
        connection = http.client.HTTPConnection(self.address, timeout=90)
        try:
            connection.request(
                method, target, body.encode() if isinstance(body, str) else body, sent | dict(headers or {})
            )
            answer = connection.getresponse()
            return Response(answer.status, answer.headers, answer.read())
        except http.client.HTTPException as error:
            raise ConnectionError(f"{self.address} broke off its answer") from error
        finally:
            connection.close()

    def get(self, path: str, **params: object) -> Response:
        """A list repeats its parameter."""
        spelled = {name: str(value).lower() if isinstance(value, bool) else value for name, value in params.items()}
        return self.request("GET", f"{path}?{urlencode(spelled, doseq=True)}" if params else path)

    def search(self, collection: str, **params: object) -> Any:
        """The answer, which must be a 200. `after_xid` waits for up to 30 s, unless `timeout_ms` says otherwise."""
        if "after_xid" in params:
            params.setdefault("timeout_ms", 30_000)
        response = self.get(f"/v1/collections/{collection}/search", **params)
        assert response.status == 200, f"{response.status}: {response.text}"
        return response.json()

    def ids(self, collection: str, **params: object) -> list[str]:
        return [hit["id"] for hit in self.search(collection, **params)["hits"]]

    def metric(self, name: str, **labels: object) -> float:
        """The sum of the series that have these labels. There must be one."""
        lines = (line.rpartition(" ") for line in self.get("/metrics").text.splitlines())
        wanted = [f'{label}="{value}"' for label, value in labels.items()]
        values = [
            float(value)
            for series, _, value in lines
            if series.partition("{")[0] == name and all(label in series for label in wanted)
        ]
        assert values, f"{self.address} has no metric {name} {labels}"
        return sum(values)

    def wait_ready(self, path: str = "/readyz", timeout: float = 120) -> None:
        def ready() -> bool:
            if self.exit_code is not None:
                raise RuntimeError(f"{self.log_path.stem} ended with {self.exit_code}: {self.log()[-2000:]}")
            return self.get(path).status == 200

        wait_until(ready, f"{path} of {self.log_path.stem}", timeout)
