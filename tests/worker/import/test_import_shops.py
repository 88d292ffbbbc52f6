"""freshetctl import, on what shop systems and spreadsheets export: lists, empty keys and barcodes."""

from datetime import date
from decimal import Decimal

import pytest

SCHEMA = """
create table products (
  id serial primary key, sku text unique, barcode text, tags text[], sizes int[], weights numeric[], days date[],
  listed boolean);
create table tax_rates (
  country text, state varchar(3) not null default '', priority int not null default 1, rate numeric,
  primary key (country, state, priority));
create table photos (id uuid primary key default gen_random_uuid(), file text);
"""


@pytest.fixture(scope="module")
def shop(make_module_cluster):
    return make_module_cluster("", SCHEMA)


@pytest.fixture
def load(shop):
    shop.primary.sql("truncate products, tax_rates, photos restart identity")

    def run(content, *options, table="products", name="file.csv", ok=True):
        (shop.directory / name).write_text(content)
        done = shop.ctl("import", name, "--table", table, *options, check=False)
        assert (done.returncode == 0) == ok, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


@pytest.mark.parametrize(
    "column, cell, expected",
    [
        ("tags", "red, wool", ["red", "wool"]),
        ("tags", "red", ["red"]),
        ("tags", ' red,, NULL ,12" vinyl,', ["red", "NULL", '12" vinyl']),
        ("tags", 'a\\, b, "c, d" , "e" f', ["a, b", "c, d", '"e" f']),
        ("tags", "[new], {x}", ["[new]", "{x}"]),
        ("tags", '{red,"a, b"}', ["red", "a, b"]),
        ("tags", '["red", "a, b"]', ["red", "a, b"]),
        ("sizes", "38,40, 102", [38, 40, 102]),
        ("weights", "1.5,2", [Decimal("1.5"), 2]),
        ("days", "25/12/2026, 2027-01-02", [date(2026, 12, 25), date(2027, 1, 2)]),
    ],
)
def test_a_list_becomes_an_array(shop, load, column, cell, expected):
    quoted = cell.replace('"', '""')
    load(f'id,{column}\n1,"{quoted}"\n')
    assert shop.primary.value(f"select {column} from products") == expected


def test_a_list_that_could_be_misread_is_refused_or_noted(shop, load):
    assert "--list-separator" in load('id,weights\n1,"1,5"\n', ok=False)
    assert "--date-order" in load("id,days\n1,03/04/2026\n", "--bad-rows", "bad.csv", ok=False)
    assert 'the element "XL"' in load('id,sizes\n1,"38, XL"\n', ok=False)
    assert "--list-separator" in load("id,tags\n1,red|wool\n")
    load('id,tags,weights\n1,"red, dark|wool","1,5|2"\n', "--list-separator", "|")
    assert shop.primary.sql("select tags, weights from products") == [(["red, dark", "wool"], [Decimal("1.5"), 2])]


@pytest.mark.parametrize(
    "content",
    [
        "country,state,priority,rate\nGB,,,{}\nUS,NY,1,4\n",
        'country,state,priority,rate\nGB,"",1,{}\nUS,NY,,4\n',
        '"country","state","priority","rate"\n"GB","","","{}"\n"US","NY","1","4"\n',
    ],
)
def test_an_empty_part_of_a_key_is_its_default(shop, load, content):
    load(content.format(17), table="tax_rates")
    assert "0 inserted, 1 updated, 1 unchanged" in load(content.format(20), table="tax_rates")
    assert shop.primary.sql("select * from tax_rates order by 1") == [("GB", "", 1, 20), ("US", "NY", 1, 4)]
    assert "also on line 2" in load(content.format(20) + "GB,,1,5\n", table="tax_rates", ok=False)
    assert "is missing or empty" in load(content.format(20) + ",,1,5\n", table="tax_rates", ok=False)


def test_rows_with_a_blank_id_get_new_ones_beyond_those_of_the_file(shop, load):
    assert "2 rows without a key got a new one" in load("id,sku\n,a\n1,b\n,c\n5,d\n5,e\n", "--duplicates", "first")
    load('{"sku": "f"}\n{"id": 1, "sku": "B"}\n', name="file.jsonl")
    assert shop.primary.sql("select id, sku from products order by 1") == list(zip([1, 5, 6, 7, 8], "Bdacf"))
    load("id,file\n,a.jpg\n,b.jpg\n", table="photos")
    assert shop.primary.value("select count(distinct id) from photos") == 2


def test_a_new_id_never_overwrites_a_row_that_its_sequence_does_not_know(shop, load):
    shop.primary.sql("insert into products (id, sku) values (1, 'kept')")
    load("id,sku\n,new\n", "--bad-rows", "bad.csv")
    assert shop.primary.value("select sku from products where id = 1") == "kept"


@pytest.mark.parametrize("name, content", [("file.csv", "sku\na\nb\n"), ("file.jsonl", '{"sku": "a"}\n{"sku": "b"}')])
def test_a_file_without_ids_needs_another_key_or_append(shop, load, name, content):
    refusal = load(content, name=name, ok=False)
    assert "--key" in refusal and "--append" in refusal
    load(content, "--append", name=name)
    assert "1 inserted, 0 updated, 1 unchanged" in load(content.replace("b", "c"), "--key", "sku", name=name)
    assert shop.primary.sql("select id, sku from products order by 1") == [(1, "a"), (2, "b"), (3, "c")]


def test_barcodes_that_a_spreadsheet_has_touched_are_counted(shop, load):
    barcodes = ["4.00638E+12", '"4,00638E+12"', '="0123"', '"=""0123"""', "'0123", "0123", "'69", "1E5", "A4E+1"]
    content = "id,barcode\n" + "".join(f"{n},{barcode}\n" for n, barcode in enumerate(barcodes))
    _, exponents, wrapped = load(content).splitlines()
    assert '"barcode": 2 values like 4.00638E+12' in exponents and "format the column as text" in exponents
    assert '3 values like ="0123"' in wrapped and "--unwrap" in wrapped
    assert "3 updated" in load(content, "--unwrap")
    assert shop.primary.value("select count(*) from products where barcode = '0123'") == 4


def test_a_truth_value_in_another_language_is_named(shop, load):
    refusal = load("id,listed\n1,WAHR\n", ok=False)
    assert "WAHR" in refusal and "its own language" in refusal
    load("id,listed\n1,TRUE\n2,f\n3,Yes\n4,0\n5,off\n")
    assert shop.primary.value("select array_agg(listed order by id) from products") == [True, False, True, False, False]
