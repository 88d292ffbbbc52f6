"""A saved search finds what a search finds, by every reading of a word and in every kind of field."""

import json

import pytest

from tests.support.alerts import await_alerts, take_matches

SCHEMA = """
create table items (id bigint primary key, title text, page text, sku text, brand text, maker text, category text,
                    tags text[], specifics jsonb, photo real[]);
create table saved_searches (id bigint primary key, q text, filter text, match text);
create table synonyms (id int primary key, words text[], finds text[]);
insert into synonyms values (1, '{footwear}', '{sneakers, running shoes}'), (2, '{tv, television}', null);
create table rules (id int primary key, query text, pin int[], hide int[]);
insert into rules values (1, 'knife', '{1}', '{0}');
"""
CONFIG = """
[consumers.all]
events = ["*"]
roles = []

[alerts.wishes]
collection = "items"
source = "select * from saved_searches"
event = "SEARCH.MATCHED"
max_per_hour = 10000

[collections.items]
table = "items"
language = "{language}"
synonyms_from = "select * from synonyms"
rules_from = "select * from rules"

[collections.items.fields]
title = "text"
page = {{ type = "text", html = true }}
sku = {{ type = "text", infix = true }}
brand = {{ type = "keyword", fold = true, searchable = true }}
maker = {{ type = "keyword", collation = "de" }}
category = {{ type = "path", searchable = true }}
tags = {{ type = "keyword", searchable = true }}
specifics = {{ type = "attributes", searchable = true }}
photo = {{ type = "vector", dimensions = 2 }}
"""
# Each is a query, and the text of a document in each field.
TEXTS = {
    "en": """knife|knives|mouse|mice|footwear|sneakers|running shoe|runningshoes|tv|televisions|t shirt|t-shirts|tshirt
        |500ml|0.5 l|half litre|60w|60 watt|27"|27 inch|27|1-1/2 in|1.5"|5Ah|5000 mAh|2x4|2 in. x 4 in.|2 in 1
        |RJ-884213-M|rj884213|8421|884213|978-3-16-148410-0|9783161484100|978 3 16 148410 0|0036000291452|36000291452
        |007|7|wh1000xm4|WH-1000XM4|i7-9700k|i79700k|U.S.A.|usa|Men’s|men|mens|men s|C++|c|S21+|s21|dolce&gabbana
        |dolce and gabbana|bed for a dog|Dog bed|the who|who|vitamin a|vitamin|12 gauge|12 ga|Müller|Mueller|muller
        |<b>bold</b>ly|boldly|b|caf&eacute;|café|👍🏽|👍|kni*|"running sh*"|knife -mice|"dog bed"|true|jacket s|jackets
        |りんご|リンゴ|プリンター|プリンタ|手机|手機|ルイヴィトン|ルイ・ヴィトン|运动鞋|운동화|운동*|کیف|كيف|手*""",
    "de": """jacke|jacken|Lederjacke|Herrenlederjacke|leder jacke|jacke leder|Jackentasche|arbeit hose|Arbeitshose|reis
        |Milchreis|Preis|Müller|Mueller|Stuhl|Stühle|Stuehle|500 ml|0,5 Liter|Tisch für den Garten|Gartentisch|Straße
        |strasse|leder*|jacke -leder|"jacke"|27 Zoll|27\"""",
    "es": "luz|luces|camión|camiones|mesa de la cocina|mesas cocina|lápiz|lápices|2 litros|2000 ml",
    "tr": "dolap|dolabı|dolaplar|ışık|ışıklar|İstanbul|istanbul|gözlük|gözlüğü",
    "pl": "pies|psa|psy|stół|stoły|buty dla psa|but",
    "he": "ילדים|לילדים|ילד|שולחן|השולחן|שולחנות",
}
FILTERS = ["brand = 'KNIFE'", "maker = 'Müller'", "maker < 'b'", "tags = 'mice'", "specifics.kind = 'tv'"]
FILTERS += ["specifics.kind = 7", "category under 'Top'", "category = 'Top > tv'", "photo is not null", "_id in (1, 2)"]
FILTERS += ["brand <> 'TV'", "brand in ('Müller', 'MUELLER')", "maker between 'j' and 'm'"]


def columns_with(text):
    plain = {column: text for column in ("title", "page", "sku", "brand", "maker")}
    return plain | {"category": f"Top > {text}", "tags": ["x", text], "specifics": json.dumps({"kind": text})}


@pytest.mark.parametrize("language", TEXTS)
def test_new_documents_raise_the_searches_that_find_them(make_cluster, language):
    cluster = make_cluster(CONFIG.format(language=language), SCHEMA)
    cluster.start().start_worker()
    texts = [text.strip() for text in TEXTS[language].split("|")]
    searches = [{"q": q, "match": match} for q in texts for match in ("all", "any")[: 1 + (" " in q)]]
    searches += [{"filter": filter} for filter in FILTERS]
    with cluster.primary.connect() as db:
        db.cursor().executemany(
            "insert into saved_searches values (%s, %s, %s, %s)",
            [[id, *map(search.get, ("q", "filter", "match"))] for id, search in enumerate(searches)],
        )
    await_alerts(cluster)
    documents = [(column, value) for text in texts for column, value in columns_with(text).items()]
    documents.append(("photo", [1.0, 2.0]))
    with cluster.primary.connect() as db, db.transaction():
        for id, (column, value) in enumerate(documents):
            db.execute(f"insert into items (id, {column}) values (%s, %s)", [id, value])
    cluster.sync()

    found = {
        (id, int(document))
        for id, search in enumerate(searches)
        for document in cluster.node.ids("items", typos="off", rules=False, limit=1000, fields="title", **search)
    }
    raised = set(take_matches(cluster))
    assert len(found) > 5 * len(texts)
    assert [(searches[id], documents[document]) for id, document in sorted(found - raised)] == []
    assert [(searches[id], documents[document]) for id, document in sorted(raised - found)] == []
