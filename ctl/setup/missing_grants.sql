-- What a role lacks to run the processes. It gets no trigger function, which it could attach to a table of its own.
    with place as (select oid from pg_namespace where nspname = {{schema}})
    select format('grant %s on %s to %I', privilege, object, {{role}})
    from (select 'usage', format('schema %s', oid::regnamespace), has_schema_privilege({{role}}, oid, 'usage') from place
          union all
          select privilege, c.oid::regclass::text, has_table_privilege({{role}}, c.oid, privilege)
          from place, pg_class c,
               unnest(case c.relkind when 'r' then '{select,insert,update,delete}' when 'S' then '{select,update}'
                                     when 'v' then '{select}'::text[] end) privilege
          where c.relnamespace = place.oid
          union all
          select 'execute', format('routine %s', p.oid::regprocedure), has_function_privilege({{role}}, p.oid, 'execute')
          from place, pg_proc p
          where p.pronamespace = place.oid and p.prorettype <> 'trigger'::regtype) rights(privilege, object, held)
    where not held
