-- One step of a rotation, unless another command has changed the secret, whose hash is $2. The secret is made here so
-- that it is in no statement, and so in no server log.
update freshet_search.cluster
set secret = case $1::text
  when 'add' then
    secret || sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()))
  when 'swap' then substr(secret, 33) || substr(secret, 1, 32)
  when 'drop' then substr(secret, 1, 32)
end
where sha256(secret) = $2
returning secret, sha256(secret)
