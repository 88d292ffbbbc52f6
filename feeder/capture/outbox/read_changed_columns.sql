-- No join: its plan is kept, and one that was made for a single row would take hours on a large statement.
    keys := array(
      select distinct changes.key
      from (select {{key}}, row({{columns}})::text collate "C", 1 from new_rows r
            union all
            select {{key}}, row({{columns}})::text collate "C", -1 from old_rows r) changes(key, value, sign)
      group by changes.key, changes.value
      having sum(changes.sign) <> 0
      limit {{most}});
