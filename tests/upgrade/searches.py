"""Searches of every kind, whose answers no write of the run changes."""

import itertools
import json
import tomllib
from pathlib import Path

CONFIG = Path(__file__).with_name("shop.toml").read_text()
KEYS = {name: key["secret"] for name, key in tomllib.loads(CONFIG)["keys"].items()}
SEARCH = "/v1/collections/items/search"
STEADY = {"fields": "title,seller,category,list_price", "timeout_ms": 60_000}

# A release may rank better than the last, so these take all their hits, and their order is not compared.
RANKED = [
    {"q": "lamp"},
    {"q": "brass cameras", "total": "none", "highlight": "title"},
    {"q": "vintage battery", "match": "any"},
    {"q": "camrea", "highlight": "title"},
    {"q": "red tv"},
    {"q": "tshirt wh3"},
    {"q": '"brass lamp" -battery'},
    {"q": "cafe lan", "prefix": True},
    {"q": "wire*", "boost": "1 + ln(1 + popularity)"},
    {"q": "camera", "facets": "seller,category,category(under='Home') AS sub,list_price(50,100)", "facet_limit": 3},
    {"q": "red", "refine": "seller IN ('seller1', 'seller2')", "facets": "seller,category", "stats": "list_price"},
]
SORTED = [
    {"facets": "seller,category", "facet_limit": 2, "sort": "_id"},
    {"filter": "list_price BETWEEN $low AND 150 AND category UNDER 'Home'", "params": {"low": 20}, "sort": "seller"},
    {"q": "lamp", "sort": "list_price:desc", "offset": 7},
    {"group_by": "seller", "sort": "list_price:asc", "facets": "category", "limit": 5},
    {"q": "camera", "group_by": "category", "sort": "popularity:desc"},
    {"boost": "popularity"},
]
NEED_ALL_FIELDS = [
    {"filter": "specifics.size = 'M' AND specifics.inches > 13", "facets": "specifics.*,tags", "sort": "_id:desc"},
    {"filter": "location WITHIN 20 km OF (48.1, 11.2)", "sort": "location(48.1,11.2):asc"},
    {"filter": "ends_at < now() OR list_price IS NULL", "include_expired": True, "sort": "_id"},
]
PAGED = [
    ("ops", {"sort": "list_price:desc", "limit": 50}),
    ("ops", {"q": "camera", "boost": "1 + popularity", "limit": 15}),
    ("shop", {"q": "lantren", "limit": 7}),
    ("shop", {"group_by": "seller", "sort": "list_price:asc", "limit": 3}),
]


def ask(node, key, route, body=None):
    response = node.request("POST" if body else "GET", route, body, {"Authorization": f"Bearer {KEYS[key]}"})
    assert response.status == 200, f"{node.log_path.stem} gave {response.status} to {route} {body}: {response.text}"
    return response.json()


def _essence(answer):
    hits = [{name: value for name, value in hit.items() if name != "score"} for hit in answer["hits"]]
    return {name: answer.get(name) for name in ("total", "facets", "stats", "partial")} | {"hits": hits}


def _search(key, search):
    def answer(node):
        found = _essence(ask(node, key, SEARCH, STEADY | ({"limit": 1000} if search in RANKED else {}) | search))
        assert found["hits"], f"{search} finds nothing"
        if search in RANKED:
            found["hits"].sort(key=lambda hit: hit["id"])
        return found

    return answer


def _multi_search(node):
    searches = [STEADY | search | {"collection": "items"} for search in SORTED]
    return [_essence(result) for result in ask(node, "shop", "/v1/multi-search", {"searches": searches})["results"]]


def _instantsearch(node):
    request = {"indexName": "items:list_price:asc", "query": "camera", "facets": ["seller", "category.lvl0"]}
    result = ask(node, "ops", "/1/indexes/*/queries", {"requests": [request]})["results"][0]
    return [[hit["objectID"] for hit in result["hits"]], result["nbHits"], result["facets"]]


def _get(key, route, part):
    return lambda node: part(ask(node, key, f"/v1/collections/items/{route}&timeout_ms=60000"))


QUESTIONS = {
    **{f"{key} {json.dumps(s)}": _search(key, s) for key in KEYS for s in RANKED + SORTED},
    **{f"ops {json.dumps(search)}": _search("ops", search) for search in NEED_ALL_FIELDS},
    **{f"{key} suggest": _get(key, "suggest?q=brass+la", lambda answer: answer["suggestions"]) for key in KEYS},
    **{f"document {id}": _get("ops", f"docs/{id}?fields=title,tags", lambda a: a["doc"]) for id in range(1, 5)},
    "like": _get("ops", "search?like=11&limit=1000", lambda answer: sorted(hit["id"] for hit in answer["hits"])),
    "multi-search": _multi_search,
    "InstantSearch": _instantsearch,
}


def first_page(node, key, search):
    return ask(node, key, SEARCH, STEADY | search)


def all_ids(nodes, key, search, page):
    """Goes on from that page, with each further one from the next node."""
    ids = [hit["id"] for hit in page["hits"]]
    for node in itertools.cycle(nodes):
        if not page["next"]:
            return ids
        page = ask(node, key, SEARCH, STEADY | search | {"cursor": page["next"]})
        ids += [hit["id"] for hit in page["hits"]]


def keeps(old, new):
    """Whether `new` has all that `old` had. An object may have gained members."""
    if isinstance(old, dict) and isinstance(new, dict):
        return all(keeps(value, new.get(name)) for name, value in old.items())
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(keeps, old, new))
    return old == new
