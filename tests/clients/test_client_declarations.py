"""The clients' types name every parameter and every member of an answer that the API describes."""

import json
import re
import runpy

import pytest

from tests.clients.installed import ROOT

SCHEMAS = json.loads((ROOT / "searchnode/api/openapi.json").read_text())["components"]["schemas"]
ANSWERS = {"Hit": ["Hit"], "Result": ["Result", "Freshness"], "Explanation": ["Explanation"]}


def described(names):
    return {member for name in names for member in SCHEMAS[name]["properties"]}


def typescript_members(*interfaces):
    source = (ROOT / "clients/typescript/src/index.d.ts").read_text()
    bodies = [re.search(rf"(?ms)^export interface {name}\b.*?^}}", source)[0] for name in interfaces]
    return set(re.findall(r"(?m)^  (\w+)\??:", "".join(bodies)))


def test_parameters():
    assert typescript_members("Query", "Freshness") == described(["Search"])


@pytest.mark.parametrize("name", ANSWERS)
def test_answers(name):
    python_type = runpy.run_path(str(ROOT / "clients/python/freshet/types.py"))[name]
    assert typescript_members(name) == set(python_type.__annotations__) == described(ANSWERS[name])
