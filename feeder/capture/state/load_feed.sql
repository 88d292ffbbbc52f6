select fingerprint::text[], scanning, scan_after, scan_rows, sweep, scan_again, fresh_until
from freshet.capture_feeds
where generation = $1 and collection = $2
