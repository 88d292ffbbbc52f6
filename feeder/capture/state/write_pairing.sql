insert into freshet.capture_claim as claim (cluster, address, definition) values ($1, $2, $3)
on conflict (only_row) do update
set cluster = $1, address = $2, definition = $3, term = case when claim.cluster = $1 then claim.term else 0 end
