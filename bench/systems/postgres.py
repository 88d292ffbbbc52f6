"""PostgreSQL's own full-text search: a stored `tsvector` with a GIN index, through prepared statements."""

import time
from collections.abc import Sequence

from bench.database import settle
from bench.shop.catalogue import WORD
from bench.shop.requests import FACET_VALUES, PRICE_BANDS, Answer, Hit, Request

from .table import TableSystem

BANDS = f"array{list(PRICE_BANDS)}::int8[]"
COUNTS = f"""
select facet, value, count from (
  select *, row_number() over (partition by facet order by count desc) as place from (
    select case grouping(category, brand, band) when 3 then 'category' when 5 then 'brand' else 'price' end as facet,
           coalesce(category, brand, band::text) as value, count(*)
    from (select category, brand, ({BANDS})[width_bucket(price, {BANDS})] as band from matches) banded
    group by grouping sets (category, brand, band)) counted
  where value is not null) placed
where place <= {FACET_VALUES}
"""


def statement_for(request: Request) -> str:
    """One row: the hits, the total and the facets. `$1` is the query."""
    query = "to_tsquery('english', $1)"
    condition = (f"words @@ {query}" if request.words else "$1 = ''") + (" and active" if request.scoped else "")
    rank = f"ts_rank(words, {query}, 2)" + (" * (1 + ln(1 + popularity) / 10)" if request.boosted else "")
    marks = "'StartSel=<mark>, StopSel=</mark>, HighlightAll=true'"
    highlight = f"ts_headline('english', title, {query}, {marks})" if request.highlight else "''"
    order = f"{rank} desc, id" if request.words else "popularity desc, id"
    parts = [
        f"select json_agg(json_build_array(id, title, price, {highlight}, description, category, brand, popularity, "
        f"active)) from (select * from matches order by {order} limit {request.limit}) best",
        "select count(*) from matches" if request.total else "null",
        f"select json_agg(counts) from ({COUNTS}) counts" if request.facets else "null",
    ]
    # Words are matched once for all three. Without any, the hits come from an index and the counts from a scan.
    kept = "" if request.words else "not materialized"
    return f"with matches as {kept} (select * from products where {condition}) select ({'), ('.join(parts)})"


class PostgresGin(TableSystem):
    title = "PostgreSQL GIN"

    def load(self) -> float:
        self.create_table()
        database = self.database
        words = "setweight(to_tsvector('english', title), 'A') || to_tsvector('english', coalesce(description, ''))"
        database.sql(f"alter table products add words tsvector generated always as ({words}) stored")
        database.sql(f"alter database {database.name} set max_parallel_workers_per_gather = 0")
        database.sql(f"alter database {database.name} set work_mem = '256MB'")
        database.close()
        copying = self.fill_table()
        start = time.monotonic()
        # With a list of pending entries, every search would read all new titles.
        database.sql("create index on products using gin (words) with (fastupdate = off)")
        database.sql("create index on products (popularity desc, id) where active")
        seconds = copying + time.monotonic() - start
        settle(database)
        return seconds

    def encode(self, request: Request, text: str) -> str:
        words = WORD.findall(text)
        return " & ".join(words) + (":*" if request.prefix and words else "")

    def replay_options(self, request: Request) -> dict[str, str]:
        # A query of stop words alone raises a notice.
        quiet = " options='-c client_min_messages=warning'"
        return {"address": self.database.url + quiet, "statement": statement_for(request)}

    def search(self, request: Request, text: str) -> Answer:
        statement = statement_for(request)
        values = [self.encode(request, text)] * statement.count("$1")
        hits, total, counts = self.database.sql(statement.replace("$1", "%s"), values)[0]
        facets = {
            name: {count["value"]: count["count"] for count in counts or [] if count["facet"] == name}
            for name in ("category", "brand", "price")
        }
        return Answer([Hit(*hit[:4]) for hit in hits or []], total, facets)

    def prices(self, ids: Sequence[int], xid: str) -> dict[int, int]:
        return {row[0]: row[1] for row in self.database.sql("select id, price from products where id = any(%s)", [ids])}
