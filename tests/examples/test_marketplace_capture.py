"""What the example's derived rules cost a bid."""

from tests.examples.market import list_item, make_market
from tests.support.capture import watch_rules

BID_TRIGGERS = """
select tgrelid::regclass::text, tgname, tgenabled, pg_get_triggerdef(oid), pg_get_functiondef(tgfoid)
from pg_trigger where tgrelid in ('items'::regclass, 'bids'::regclass) and not tgisinternal order by 1, 2
"""


def test_a_bid_meets_the_triggers_of_the_cheapest_hand_written_rule_and_writes_one_outbox_row(make_cluster):
    derived, by_hand = make_market(make_cluster), make_market(make_cluster)
    config = by_hand.config_path.read_text()
    assert "watch" not in config
    by_hand.configure(config.replace('key = "id"\n', 'key = "id"\nwatch = [{ table = "items", key = "id" }]\n', 1))
    assert by_hand.config_path.read_text().count("watch") == 1
    derived.ctl("init")
    by_hand.ctl("init")
    assert derived.primary.sql(BID_TRIGGERS) == by_hand.primary.sql(BID_TRIGGERS) != []

    with derived.primary.connect() as db:
        item = list_item(db)
    xid = derived.primary.write("select place_bid(%s, 2, 20)", [item])
    assert derived.primary.sql("select keys from freshet.outbox where xid = %s::xid8", [xid]) == [([str(item)],)]


def test_a_new_rate_reaches_only_the_open_auctions_in_its_currency(make_cluster):
    rules = {rule["table"]: rule for rule in watch_rules(make_market(make_cluster))["items"]}
    assert rules["public.currencies"] == {
        "table": "public.currencies",
        "key": "code",
        "columns": ["usd"],
        "affects": "select t1.id from public.items t1 where t1.currency = any($1::text[]) and t1.status = 'active'",
    }
