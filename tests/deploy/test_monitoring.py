"""The alert rules and the dashboard ask only for metrics and labels that the running programs have."""

import re
from collections import defaultdict

from localcluster import wait_until

from tests.deploy.monitoring import alert_rules, dashboard_targets
from tests.support.capture import ITEMS_CONFIG, ITEMS_SCHEMA

WORK = """
[consumers.note]
events = ["item.*"]
roles = []
sql = "select $1::text"

[alerts.wishes]
collection = "items"
source = "select id, title as q from items"
event = "item.wanted"

[jobs.sound]
every = "1s"
sql = "select 1"

[jobs.broken]
every = "1s"
sql = "select 1 / (price - price) from items"
"""
METRIC = r"\b(?:freshet|process)_\w+"
PROMETHEUS_ADDS = {"job", "instance"}


def scrape(cluster):
    """Each metric's labels, with their values."""
    found = defaultdict(set)
    for service in cluster.services:
        for name, labels in re.findall(r"(?m)^(\w+)(\S*) ", service.get("/metrics").text):
            found[name] |= set(re.findall(r'(\w+)="([^"]*)"', labels))
    return found


def faults(query, caption, series):
    """What the query, or the caption of its result, needs and the programs lack."""
    names = set(re.findall(METRIC, query))
    assert names, query
    lacking = names - series.keys()
    grouped = {label for labels in re.findall(r"by \(([^)]*)\)", query) for label in labels.split(", ")}
    shown = set(re.findall(r"{{ ?(?:\$labels\.)?(\w+) ?}}", caption))
    if grouped:
        lacking |= shown - grouped
    for name, matchers in re.findall(rf"({METRIC})(?:{{([^}}]*)}})?", query):
        pairs = series.get(name, set())
        matched = re.findall(r'(\w+)(=|=~|!~)"([^"]*)"', matchers)
        needed = grouped | shown | {label for label, _, _ in matched}
        lacking |= needed - {label for label, _ in pairs} - PROMETHEUS_ADDS
        lacking |= {value for label, sign, value in matched if sign == "=" and (label, value) not in pairs}
    return lacking


def test_every_query_names_metrics_and_labels_that_exist(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG + WORK, ITEMS_SCHEMA)
    cluster.env["FRESHET_AUDIT_RATE"] = "500"
    cluster.start().start_worker()
    queries = [(rule["expr"], rule["annotations"]["summary"]) for rule in alert_rules()]
    queries += [(target["expr"], target["legendFormat"]) for target in dashboard_targets()]

    def complete():
        series = scrape(cluster)
        lacking = {query: found for query, caption in queries if (found := faults(query, caption, series))}
        assert lacking == {}
        return series

    series = wait_until(complete, "every metric")
    assert faults('sum by (table) (freshet_lag{}) + freshet_http_requests_total{route="x"}', "{{name}}", series) == {
        "freshet_lag",
        "table",
        "x",
        "name",
    }
