"""What all programs share: secrets from files, and the format of the log."""

import json
import os
import signal
from datetime import datetime, timedelta

import pytest
from localcluster import wait_until

from tests.support.capture import ITEMS_CONFIG, ITEMS_SCHEMA, documents

KEYS = '[keys.operator]\nsecret = "${ADMIN_KEY}"\nadmin = true\n'


def test_urls_and_keys_come_from_files_as_editors_save_them_and_sighup_reads_them_again(make_cluster, tmp_path):
    cluster = make_cluster(ITEMS_CONFIG + KEYS, ITEMS_SCHEMA)
    cluster.key = "first"
    texts = {
        "FRESHET_PRIMARY_URL": cluster.primary.url + "\n",
        "FRESHET_SEARCHDB_URL": cluster.primary.url,
        "ADMIN_KEY": "\ufefffirst \r\n\r\n",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    cluster.env = {f"{name}_FILE": str(tmp_path / name) for name in texts}
    assert len(documents(cluster.start())) == 20

    (tmp_path / "ADMIN_KEY").write_text("second\n")
    os.kill(cluster.node.pid, signal.SIGHUP)
    wait_until(lambda: cluster.node.get("/v1/status").status == 401, "the old key to be refused")
    cluster.node.key = "second"
    assert cluster.node.get("/v1/status").status == 200


@pytest.mark.parametrize(
    "content, cause",
    [
        (None, "No such file"),
        (b"\n", "it is empty"),
        ("password=hunter2".encode("utf-16"), "UTF-16"),
        (b"hunter2" * 10_000, "over 64 KiB"),
    ],
    ids=["missing", "empty", "utf-16", "large"],
)
def test_a_file_that_is_no_secret_is_named_but_not_quoted(make_cluster, tmp_path, content, cause):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA)
    path = tmp_path / "url"
    if content is not None:
        path.write_bytes(content)
    cluster.env["FRESHET_PRIMARY_URL_FILE"] = str(path)
    cluster.ctl("init", "--dry-run")  # The variable itself comes first.
    del cluster.env["FRESHET_PRIMARY_URL"]
    refused = cluster.ctl("init", check=False)
    assert refused.returncode == 2 and "hunter2" not in refused.stderr
    assert f"{path}, which FRESHET_PRIMARY_URL_FILE names" in refused.stderr and cause in refused.stderr


def test_each_line_of_a_json_log_is_one_object(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA)
    cluster.env["FRESHET_LOG_FORMAT"] = "json"
    cluster.start().start_worker().wait_ready("/healthz")
    cluster.stop()
    for service, program in zip(cluster.services, ["freshet-worker", "freshet-feeder", "freshet-node"]):
        lines = [json.loads(line) for line in service.log().splitlines()]
        assert {line["program"] for line in lines} == {program}
        assert all(list(line) == ["time", "level", "program", "message"] for line in lines)
        assert all(datetime.fromisoformat(line["time"]).utcoffset() == timedelta() for line in lines)


def test_a_fatal_error_is_json_too_whatever_it_quotes(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG)
    cluster.config_path = cluster.directory / 'a "b" \\ %v {} \n\x1b é \udcff'
    failed = cluster.ctl("init", "--log-format", "json", check=False)
    [line] = map(json.loads, failed.stderr.splitlines())
    assert (failed.returncode, line["level"]) == (2, "error")
    assert 'a "b" \\ %v {} \n\x1b é \ufffd' in line["message"]
    assert "must be text or json" in cluster.ctl("init", "--log-format", "xml", check=False).stderr
