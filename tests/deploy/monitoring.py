"""The queries of the alert rules and the dashboard."""

import json
from pathlib import Path

import yaml

FOLDER = Path(__file__).resolve().parents[2] / "deploy" / "helm" / "freshet" / "monitoring"


def alert_rules():
    return [rule for group in yaml.safe_load((FOLDER / "alerts.yaml").read_text())["groups"] for rule in group["rules"]]


def dashboard_targets():
    panels = json.loads((FOLDER / "dashboard.json").read_text())["panels"]
    return [target for panel in panels for target in panel.get("targets", [])]
