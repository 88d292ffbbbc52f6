"""The example's own synonyms and rules."""

from marketplace.generator import generate

from tests.examples.market import make_market


def test_the_example_has_a_pinned_promotion_and_a_one_way_synonym(make_cluster):
    cluster = make_market(make_cluster)
    with cluster.primary.connect() as db:
        generate(db, 300)
    node = cluster.start().node
    robots = [str(id) for id in cluster.primary.value("select pin from shop_rules")]
    answer = node.search("items", q="birthday gifts", typos="off")
    assert len(robots) == 3 and [hit["id"] for hit in answer["hits"]][:3] == robots
    assert answer["data"] == {"banner": "Gifts with a story"}
    sold = cluster.primary.write("update items set status = 'sold', winner_id = 1 where id = %s", [int(robots[0])])
    left = node.ids("items", q="gift", typos="off", after_xid=sold)
    assert left[:2] == robots[1:] and robots[0] not in left

    def found(q):
        return set(node.ids("items", q=q, limit=300, search_fields="title", typos="off"))

    assert found("footwear") == found("sneakers") | found("running shoes") > found("sneakers")
