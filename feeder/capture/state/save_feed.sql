insert into freshet.capture_feeds
select $2, $3, $4, $5, $6, $7, $8, $9, $10 from freshet.capture_claim where term = $1 for share
on conflict (generation, collection) do update
set (fingerprint, scanning, scan_after, scan_rows, sweep, scan_again, fresh_until) = ($4, $5, $6, $7, $8, $9, $10)
