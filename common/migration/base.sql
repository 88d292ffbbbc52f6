create schema if not exists freshet;
grant usage on schema freshet to public;

create table freshet.versions (part text primary key, version integer not null);

-- What `freshetctl init` has made here, so that `freshetctl uninstall` removes that and nothing else.
create table freshet.objects (kind text, identity text, primary key (kind, identity));
