declare
      freshet_rows record;
    begin
      execute format('select $1::%1$s as old_row, $2::%1$s as new_row', pg_partition_root(tg_relid))
      into freshet_rows using current_setting('freshet.moved_' || pg_trigger_depth()), new;
      old := freshet_rows.old_row;
      new := freshet_rows.new_row;
    end;
