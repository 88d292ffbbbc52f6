"""freshetctl import, on files as people save them."""

import csv
import functools
import gzip
import json
import threading
from datetime import date
from decimal import Decimal
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from localcluster import wait_until

SCHEMA = """
create table items (
  id bigint primary key, title text not null, price numeric(10, 2) check (price >= 0), ends_on date,
  status text not null default 'active');
"""
CLEAN = 'id,title,price,ends_on\n1,"Café ""Noir"", 2\nlines",1234.50,2026-12-25\n2,Lamp,,\n'
ROWS = [
    (1, 'Café "Noir", 2\nlines', Decimal("1234.50"), date(2026, 12, 25), "active"),
    (2, "Lamp", None, None, "active"),
]


@pytest.fixture(scope="module")
def shop(make_module_cluster):
    return make_module_cluster("", SCHEMA)


@pytest.fixture
def load(shop):
    shop.primary.sql("truncate items")

    def run(content, *options, name="items.csv"):
        (shop.directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return shop.ctl("import", name, "--table", "items", *options, check=False)

    return run


def rows(shop):
    return shop.primary.sql("select * from items order by id")


SEMICOLONS = 'id;title;price;ends_on\n1;"Café ""Noir"", 2\nlines";1.234,50;25.12.2026\n2;Lamp;;\n'
SAVED = {
    "clean": (CLEAN,),
    "byte-order mark": ("\ufeff" + CLEAN,),
    "UTF-16": (CLEAN.encode("utf-16"),),
    "Windows-1252": (CLEAN.encode("cp1252"), "--encoding", "windows-1252"),
    "CRLF": ('id,title,price,ends_on\r\n1,"Café ""Noir"", 2\nlines",1234.50,2026-12-25\r\n2,Lamp,,\r\n',),
    "no last line end": (CLEAN.rstrip("\n"),),
    "semicolons": (SEMICOLONS,),
    "Excel's sep line": ("sep=;\n" + SEMICOLONS,),
    "tabs": ('id\ttitle\tprice\tends_on\n1\t"Café ""Noir"", 2\nlines"\t1234.5\t25 Dec 2026\n2\tLamp\t\t\n',),
    "title and empty rows": ("Stock list,,,\n\n,,,\n" + CLEAN.replace("\n2,", "\n,,,\n\n2,") + ",,,\n\n",),
    "headers": (CLEAN.replace("id,title,price,ends_on", " ID ,TITLE,Price,Ends On"),),
    "trailing separators": (
        'id,title,price,ends_on,,\n1,"Café ""Noir"", 2\nlines",1234.50,2026-12-25,,\n2,Lamp,,,,\n',
    ),
    "grouped digits": (CLEAN.replace("1234.50", '"1,234.50"').replace("2026-12-25", "12/25/2026"),),
    "decomposed accent": (CLEAN.replace("é", "e\u0301"),),
    "null": (CLEAN.replace("Lamp,,", "Lamp,N/A,N/A"), "--null", "N/A"),
}


@pytest.mark.parametrize("way", SAVED)
def test_each_way_to_save_a_file_gives_the_same_rows(shop, load, way):
    done = load(*SAVED[way])
    assert done.returncode == 0, done.stderr
    assert rows(shop) == ROWS


def test_json_lines_keep_their_digits_and_leave_missing_members_alone(shop, load):
    load(CLEAN)
    lines = '{"id": 1, "price": 5}\r\n\n{"ID": 9007199254740993, "Title": "\\u00e9\\\\N", "price": 0.1}\n'
    assert load(lines, name="items.jsonl").returncode == 0
    assert [row[:3] for row in rows(shop)] == [(1, ROWS[0][1], 5), ROWS[1][:3], (2**53 + 1, "é\\N", Decimal("0.1"))]


def test_only_what_differs_is_written(shop, load):
    load(CLEAN)
    shop.primary.sql("update items set status = 'sold'")
    before = shop.primary.value("select (xmin::text, xmax::text)::text from items where id = 1")
    counts = json.loads(load(CLEAN.replace("Lamp", "Lantern") + "3,Vase,1,\n", "--json").stdout)
    assert (counts["inserted"], counts["updated"], counts["unchanged"]) == (1, 1, 1)
    assert shop.primary.value("select (xmin::text, xmax::text)::text from items where id = 1") == before
    assert [(row[1], row[4]) for row in rows(shop)[1:]] == [("Lantern", "sold"), ("Vase", "active")]


@pytest.mark.parametrize(
    "line, words",
    [
        ("3,Vase,1,03/04/2026", ["line 5", "ends_on", "03/04/2026", "--date-order"]),
        ('3,Vase,"1,234",', ["line 5", "price", "1,234", "--decimal"]),
        ("3,Vase,9.9999,", ["line 5", "9.9999", "--round"]),
        ("3,Vas\udce9,1,", ["line 5", "--encoding"]),
        ("3,Vase,15.00 USD,", ["line 5", '"USD"', "currency"]),
        ("3,Vase,EUR 15,", ["line 5", '"EUR"', "currency"]),
        ("3,Vase,15%,", ["line 5", '"%"', "unit"]),
        ("3,Vase,(15.00),", ["line 5", "negative"]),
        ("3,Vase,#DIV/0!,", ["line 5", "--null"]),
        ("3,Va\0se,1,", ["line 5", "NUL byte"]),
        ("1.234E+11,Vase,1,", ["line 5", "lost digits"]),
        ("3,Vase,cheap,", ["line 5", "price", "cheap"]),
        ("3,Vase,1,2026-02-30", ["line 5", "ends_on", "2026-02-30"]),
        ("3,Vase,-1,", ["line 5", "items_price_check"]),
        ("3,,1,", ["line 5", "title"]),
        ("1.23457E+11,Vase,1,", ["line 5", "id"]),
        ("2,Again,1,", ["4", "5", "--duplicates"]),
        ("3,Vase,1,,more", ["line 5"]),
        ("3,Vase", ["line 5", "--ragged"]),
        ('3,"Vase,1,\n4,Bowl,1,', ["line 5", "quote"]),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named_and_nothing_is_imported(shop, load, line, words):
    refused = load((CLEAN + line + "\n").encode(errors="surrogateescape"))
    assert refused.returncode != 0 and all(word in refused.stderr for word in words), refused.stderr
    assert rows(shop) == []


@pytest.mark.parametrize(
    "content, words, not_words",
    [
        ("id,title\n1,台灯\n".encode("gbk"), "its own encoding", "windows-1252"),
        (CLEAN.encode("utf-16-le"), "utf-16le", "remove"),
        (CLEAN.encode("utf-16-be"), "utf-16be", "remove"),
        (b"PK\3\4\x14\0\0\0", "workbook", "--encoding"),
        (gzip.compress(CLEAN.encode()), "gunzip", "--encoding"),
        (b"id,title\n1,a\0b\n", "NUL", "--encoding"),
    ],
    ids=["GBK", "UTF-16LE", "UTF-16BE", "workbook", "gzip", "NUL"],
)
def test_bytes_that_are_not_text_get_the_advice_that_fits(load, content, words, not_words):
    refused = load(content)
    assert refused.returncode == 1 and words in refused.stderr and not_words not in refused.stderr, refused.stderr


@pytest.mark.parametrize(
    "content, options",
    [
        ("id,title,price\n1,a,1.225E+01\n", []),
        ("id;title;price\n1;a;1,225E+01\n", []),
        ("id;title;price\n1;a;1.225E+01\n", ["--decimal", ","]),
    ],
)
def test_the_mark_before_an_exponent_is_a_decimal_one(shop, load, content, options):
    assert load(content, *options).returncode == 0 and rows(shop)[0][2] == Decimal("12.25")


def test_a_nul_in_a_value_is_named(load):
    assert "U+0000" in load('{"id": 1, "title": "a\\u0000b"}', name="items.jsonl").stderr


def test_options_settle_what_is_ambiguous(shop, load):
    for options, expected in (
        (["--date-order", "dmy", "--decimal", ",", "--round"], (Decimal("1.23"), date(2026, 4, 3))),
        (["--date-order", "mdy", "--decimal", "."], (1234, date(2026, 3, 4))),
    ):
        load('id,title,price,ends_on\n1,Vase,"1,234",03/04/2026\n', *options)
        assert rows(shop)[0][2:4] == expected


def test_bad_rows_are_set_aside_as_text_and_can_be_imported_once_corrected(shop, load):
    assert load(CLEAN + "3,=1+1,cheap,\n4,Bowl,-1,\n5,Cup,1,\n", "--bad-rows", "bad.csv").returncode == 0
    assert [row[0] for row in rows(shop)] == [1, 2, 5]
    text = (shop.directory / "bad.csv").read_text(encoding="utf-8-sig")
    bad = [(row["freshet_line"], row["title"], row["price"]) for row in csv.DictReader(text.splitlines())]
    assert bad == [("5", "'=1+1", "cheap"), ("6", "Bowl", "'-1")]
    assert load(text.replace("cheap", "2").replace("'-1", "3")).returncode == 0
    assert [row[:3] for row in rows(shop)[2:4]] == [(3, "=1+1", 2), (4, "Bowl", 3)]


def test_a_url_is_fetched_and_an_error_page_is_not_taken_for_data(shop, load):
    (shop.directory / "served.csv").write_text(CLEAN)
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=shop.directory)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        missing = shop.ctl("import", f"{url}/missing.csv", "--table", "items", check=False)
        shop.ctl("import", f"{url}/served.csv?day=1", "--table", "items")
        server.shutdown()
    assert missing.returncode == 1 and "404" in missing.stderr
    assert rows(shop) == ROWS


def test_sql_reshapes_xml(shop, load):
    sql = """select x.* from input, xmltable('//item' passing xmlparse(document text)
             columns id text path '@id', title text path '.') x"""
    assert load('<list><item id="7">Tea &amp; cake</item></list>', "--sql", sql, name="items.xml").returncode == 0
    assert [row[:2] for row in rows(shop)] == [(7, "Tea & cake")]


def test_a_table_that_was_analysed_while_empty_is_not_scanned_as_it_grows(shop):
    shop.primary.sql("create table fresh (id bigint primary key, title text)")
    shop.primary.sql("vacuum analyze fresh")
    (shop.directory / "fresh.csv").write_text("id,title\n" + "".join(f"{n},lamp\n" for n in range(10_000)))
    shop.ctl("import", "fresh.csv", "--table", "fresh")
    pages_read = "select heap_blks_hit + heap_blks_read from pg_statio_user_tables where relname = 'fresh'"
    assert wait_until(lambda: shop.primary.value(pages_read)) < 30_000
