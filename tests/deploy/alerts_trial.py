"""Prometheus's own tool reads every query, and evaluates each alert. scripts/test-deploy runs this."""

import json
import subprocess

import pytest

from tests.deploy.monitoring import FOLDER, alert_rules, dashboard_targets

# An hour of each series, a sample a minute: while all is well, and the alert that other samples must raise.
SERIES = {
    'freshet_lag_seconds{collection="items"}': ("0.01x60", "FreshetStale", "0+60x60"),
    'freshet_http_requests_total{route="search",status="200"}': ("0+600x60", None, None),
    'freshet_http_requests_total{route="ready",status="503"}': ("0+30x60", None, None),
    'freshet_http_requests_total{route="search",status="503"}': ("0+1x60", "FreshetSearchesFail", "0+60x60"),
    'freshet_http_request_seconds_bucket{route="search",le="1"}': ("0+600x60", "FreshetSearchesSlow", "0+300x60"),
    'freshet_http_request_seconds_bucket{route="search",le="5"}': ("0+600x60", None, None),
    'freshet_http_request_seconds_bucket{route="search",le="+Inf"}': ("0+600x60", None, None),
    "freshet_ready": ("1x55 0x5", "FreshetNodeNotReady", "0x60"),
    "freshet_searchdb_up": ("1x60", "FreshetSearchDbUnreadable", "1x50 0x10"),
    "freshet_subscribe_degraded": ("0x60", "FreshetNoDatagrams", "1x60"),
    'freshet_feeder_active{instance="standby"}': ("0x60", None, None),
    'freshet_feeder_active{instance="active"}': ("1x60", "FreshetNoFeeder", "1x40"),
    'freshet_feeder_stalled{collection="items"}': ("0x60", "FreshetCollectionStalled", "1x60"),
    'freshet_feeder_set_aside_rows{collection="items"}': ("0x60", "FreshetRowsSetAside", "3x60"),
    'freshet_feeder_drift_total{collection="items"}': ("0x60", "FreshetDrift", "0x50 1x10"),
    "freshet_compaction_failures_total": ("0x50 1x10", "FreshetCompactionFails", "0+1x60"),
    'freshet_events_queued{consumer="mail"}': ("0x60", "FreshetNoWorker", "0x40"),
    'freshet_events_oldest_age_seconds{consumer="mail"}': ("1x60", "FreshetConsumerBehind", "0+60x60"),
    'freshet_events_dead{consumer="mail"}': ("0x60", "FreshetDeadLetters", "1x60"),
    'freshet_alert_lag_seconds{name="wishes"}': ("1x60", "FreshetSavedSearchesBehind", "0+60x60"),
    'freshet_job_attempts_total{name="tidy",outcome="failed"}': ("1x60", "FreshetJobFails", "_x55 1x5"),
}


def promtool(tmp_path, command, content):
    (tmp_path / "input.json").write_text(json.dumps(content))
    done = subprocess.run(["promtool", command, "rules", tmp_path / "input.json"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("alert", [None] + [rule["alert"] for rule in alert_rules()])
def test_each_alert_fires_for_its_own_cause_alone(tmp_path, alert):
    samples = [
        {"series": series, "values": ill if alert and raised == alert else well}
        for series, (well, raised, ill) in SERIES.items()
    ]
    firing = {
        "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
        "eval_time": "60m",
        "exp_samples": [{"labels": f'{{alertname="{alert}"}}', "value": 1}] if alert else [],
    }
    case = {"interval": "1m", "input_series": samples, "promql_expr_test": [firing]}
    promtool(tmp_path, "test", {"rule_files": [str(FOLDER / "alerts.yaml")], "tests": [case]})


def test_the_dashboard_s_queries_parse(tmp_path):
    queries = [target["expr"].replace("$__rate_interval", "5m") for target in dashboard_targets()]
    rules = [{"record": f"panel{number}", "expr": query} for number, query in enumerate(queries)]
    promtool(tmp_path, "check", {"groups": [{"name": "dashboard", "rules": rules}]})
