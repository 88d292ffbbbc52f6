-- Whether a unique index of table $1 has only columns among $2.
select exists (
  select from pg_index i
  where i.indrelid = $1::regclass and i.indisunique and i.indisvalid and i.indpred is null and i.indexprs is null
    and array(select attname::text from pg_attribute
              where attrelid = i.indrelid and attnum = any ((i.indkey::int2[])[0:i.indnkeyatts - 1])) <@ $2::text[])
