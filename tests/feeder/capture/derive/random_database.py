"""Random tables, queries over them and writes to them. Values are few, so that joins match and rows collide."""

import random

COLUMNS = ("a", "b", "c")
VALUES = ("'1'", "'2'", "'3'", "'4'")
FAMILIES = {
    "bigint": ("smallint", "integer", "bigint", "whole"),
    "text": ("text", "varchar(9)"),
    "numeric": ("numeric",),
}


class RandomDatabase:
    """Every table, view and subquery has the columns a, b and c, so that any can stand in for any other."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.type = self.random.choices(list(FAMILIES), (6, 3, 1))[0]
        self.statements = ["create domain whole as integer"]
        self.tables = {}  # the columns of each that take null
        self.aliases = 0
        for number in range(self.random.randint(4, 7)):
            self._add_table(f"t{number}")
        self.statements.append(
            f"create function peek({self.type}) returns {self.type} language plpgsql stable "
            "as 'begin return (select max(b) from t1 where a = $1); end'"
        )

    def schema(self):
        rows = [self._insert(table) for table in self.tables for _ in range(6)]
        return ";\n".join(self.statements + rows)

    def source(self):
        """A query with a text column `body` and one row for each key, and the key's columns."""
        body = "string_agg(concat(a, ':', b, ':', c), ' ' order by a, b, c)"
        form = self.random.randrange(6)
        if form < 2:
            key = list(COLUMNS[: form + 1])
            rows = self.relation(3)
            return f"select {', '.join(key)}, {body} as body from {rows} r group by {', '.join(key)}", key
        if form == 2:
            branches = [
                f"select '{kind}' as kind, a, {body} as body from {self.relation(2)} r group by a" for kind in "xy"
            ]
            return " union all ".join(branches), ["kind", "a"]
        parts = [f"(select {body} from {self.relation(2, ['t0'])} r where r.a = {self._column(['t0'])})" for _ in "12"]
        key = "'doc-' || t0.a" if form == 3 else "t0.a"
        return f"select {key} as id, concat_ws('|', t0.b, {', '.join(parts)}) as body from t0", ["id"]

    def transaction(self):
        return "; ".join(self._write() for _ in range(self.random.choice((1, 1, 2, 3, 5))))

    def relation(self, depth, outer=()):
        """What can stand in a FROM clause. It may refer to the aliases `outer`."""
        if depth == 0 or self.random.random() < 0.15:
            return self.random.choice(list(self.tables))
        forms = [self._join] * 5 + [self._filter] * 3 + [self._reduce] * 3
        forms += [self._lateral, self._set_operation, self._scalar, self._view, self._cte, self._array, self._opaque]
        return f"({self.random.choice(forms)(depth - 1, list(outer))})"

    def _add_table(self, name):
        types = [self.random.choice(FAMILIES[self.type]) for _ in COLUMNS]
        key = "a" if name == "t0" else self.random.choice((None, None, "a", "a, b"))
        self.tables[name] = [c for c in COLUMNS if c not in (key or "") and self.random.random() < 0.6]
        parts = [f"{c} {t} {'' if c in self.tables[name] else 'not null'}" for c, t in zip(COLUMNS, types)]
        parts += [f"list {self.type}[]"] + ([f"primary key ({key})"] if key else [])
        if name != "t0" and self.random.random() < 0.2:
            parts.append("foreign key (c) references t0 on delete cascade on update cascade")
        partitioned = name != "t0" and self.random.random() < 0.2
        self.statements.append(f"create table {name} ({', '.join(parts)}) {'partition by list (a)' * partitioned}")
        if partitioned:
            self.statements.append(f"create table {name}_1 partition of {name} for values in ('1', '2')")
            self.statements.append(f"create table {name}_2 partition of {name} default")

    def _alias(self):
        self.aliases += 1
        return f"r{self.aliases}"

    def _column(self, aliases):
        return f"{self.random.choice(aliases)}.{self.random.choices(COLUMNS, (3, 2, 1))[0]}"

    def _select(self, *aliases):
        return "select " + ", ".join(f"{self._column(aliases)} as {name}" for name in COLUMNS)

    def _equalities(self, left, right):
        count = self.random.choice((1, 1, 1, 2))
        return " and ".join(f"{self._column(left)} = {self._column(right)}" for _ in range(count))

    def _join(self, depth, outer):
        x, y, z = self._alias(), self._alias(), self._alias()
        kind = self.random.choice(("join", "join", "left join", "left join", "right join", "full join"))
        left, right = f"{self.relation(depth, outer)} {x}", f"{self.relation(depth, outer)} {y}"
        if self.random.random() < 0.2:
            return f"select a, {x}.b, {y}.c from {left} {kind} {right} using (a)"
        joined, aliases = f"{left} {kind} {right} on {self._equalities([x], [y])}", [x, y]
        if self.random.random() < 0.15:
            joined += f" and {self._column(aliases)} = {self.random.choice(VALUES)}"
        if self.random.random() < 0.4:
            kind = self.random.choice(("join", "left join", "right join"))
            joined += f" {kind} {self.relation(0)} {z} on {self._equalities([z], aliases)}"
            aliases.append(z)
        where = self.random.choice(("true",) * 4 + (f"{self._column(aliases)} is null", self._equalities([x], [y])))
        return f"{self._select(*aliases)} from {joined} where {where}"

    def _filter(self, depth, outer):
        x, y = self._alias(), self._alias()
        inner = f"from {self.relation(depth, [*outer, x])} {y}"
        condition = self.random.choice(
            (
                f"exists (select {inner} where {self._equalities([x], [y])})",
                f"not exists (select {inner} where {self._equalities([x], [y])})",
                f"{self._column([x])} in (select {self._column([y])} {inner})",
                f"{self._column([x])} not in (select {self._column([y])} {inner} where {y}.c = '1')",
                f"{self._column([x])} = (select {y}.b {inner} where {self._equalities([x], [y])} order by 1 limit 1)",
                f"({x}.c = '1' or {self._column([x])} in (select {self._column([y])} {inner}))",
                f"{self._column([x])} = {self.random.choice(VALUES)}",
                self._equalities([x], outer or [x]),
            )
        )
        return f"{self._select(x)} from {self.relation(depth, outer)} {x} where {condition}"

    def _reduce(self, depth, outer):
        x = self._alias()
        rows = f"from {self.relation(depth, outer)} {x}"
        if outer and self.random.random() < 0.5:
            rows += f" where {self._equalities([x], outer)}"
        by, other = self._column([x]), self._column([x])
        return self.random.choice(
            (
                f"select {by} as a, max({x}.b) as b, count(*)::{self.type} as c {rows} group by 1",
                f"select {x}.a, {x}.b, min({x}.c) as c {rows} group by 1, 2 having count(*) < 3",
                f"select {x}.a, {x}.b, min({x}.c) as c {rows} group by rollup(1, 2)",
                f"select min({x}.a) as a, max({x}.b) as b, count(*)::{self.type} as c {rows}",
                f"select distinct {x}.a, {x}.b, {x}.b as c {rows}",
                f"select distinct on ({by}) {x}.a, {x}.b, {x}.c {rows} order by {by}, 1, 2, 3",
                f"select {x}.a, {x}.b, max({other}) over (partition by {by}) as c {rows}",
                f"select {x}.a, {x}.b, {x}.c {rows} order by {by}, 1, 2, 3 limit 2",
            )
        )

    def _lateral(self, depth, outer):
        x, y, z = self._alias(), self._alias(), self._alias()
        rows = f"select a, b, c from {self.relation(depth, [*outer, x])} {z} where {self._equalities([x], [z])}"
        rows += self.random.choice(("", " order by 1, 2, 3 limit 1"))
        kind = self.random.choice(("join", "left join"))
        return f"{self._select(x, y)} from {self.relation(depth, outer)} {x} {kind} lateral ({rows}) {y} on true"

    def _set_operation(self, depth, outer):
        operation = self.random.choice(("union", "union all", "union all", "except", "intersect all"))
        branches = [f"{self._select(x)} from {self.relation(depth, outer)} {x}" for x in (self._alias(), self._alias())]
        return f" {operation} ".join(branches) + self.random.choice(("", "", "", " order by 1, 2, 3 limit 3"))

    def _scalar(self, depth, outer):
        x, y = self._alias(), self._alias()
        rows = f"from {self.relation(depth, [*outer, x])} {y} where {self._equalities([x], [y])}"
        value = self.random.choice((f"(select max({y}.c) {rows})", f"(array(select {y}.b {rows} order by 1))[1]"))
        return f"select {self._column([x])} as a, {value} as b, {x}.c from {self.relation(depth, outer)} {x}"

    def _view(self, depth, _outer):
        query, name = f"select a, b, c from {self.relation(depth + 1)} r", self._alias()
        self.statements.append(f"create view view_{name} as {query}")
        return f"select * from view_{name}"

    def _cte(self, depth, outer):
        name, x, y = self._alias(), self._alias(), self._alias()
        query = f"with {name} as (select a, b, c from {self.relation(depth, outer)} {self._alias()}) "
        return query + f"{self._select(x, y)} from {name} {x} left join {name} {y} on {self._equalities([x], [y])}"

    def _array(self, depth, outer):
        x, y, z = self._alias(), self._alias(), self._alias()
        other = f"{self.relation(depth, outer)} {y}"
        joined = self.random.choice(
            (f"join {other} on {y}.a = any({x}.list)", f"cross join unnest({x}.list) {z} join {other} on {y}.a = {z}")
        )
        return f"{self._select(x, y)} from {self.relation(0)} {x} {joined}"

    def _opaque(self, depth, outer):
        x, y = self._alias(), self._alias()
        rows, table = f"{self.relation(depth, outer)} {x}", f"{self.relation(0)} {y}"
        a, b = f"{y}.a::{self.type}", f"{y}.b::{self.type}"
        return self.random.choice(
            (
                f"{self._select(x, y)} from {rows} join {table} on greatest({x}.a, '2') = {y}.b",
                f"{self._select(x, y)} from {rows} join {table} on {x}.a = {y}.a or {x}.b = {y}.c",
                f"select {x}.a, peek({x}.b) as b, {x}.c from {rows}",
                f"select {x}.a, {y}.a as b, {x}.c from {rows} cross join {table}",
                f"with recursive up(a, b) as (select {a}, {b} from {table} "
                f"union select {a}, up.b from up join {table} on {y}.b = up.a) "
                f"select {x}.a, up.b, {x}.c from {rows} join up on up.a = {x}.b",
            )
        )

    def _value(self, table, column):
        if column == "list":
            return f"array[{', '.join(self.random.sample(VALUES, 2))}]::{self.type}[]"
        return self.random.choice(VALUES + ("null",) * (column in self.tables[table]))

    def _insert(self, table):
        values = ", ".join(self._value(table, column) for column in (*COLUMNS, "list"))
        return self._unless_refused(f"insert into {table} values ({values})")

    def _write(self):
        table = self.random.choice(list(self.tables))
        column, changed = self.random.choice(COLUMNS), self.random.choice((*COLUMNS, "list"))
        where = f"where {column} = {self.random.choice(VALUES)}"
        update = f"update {table} set {changed} = {self._value(table, changed)} {where}"
        delete = f"delete from {table} {where}"
        return self.random.choices((self._insert(table), self._unless_refused(update), delete), (4, 4, 2))[0]

    def _unless_refused(self, statement):
        return f"do $$ begin {statement}; exception when integrity_constraint_violation then end $$"
