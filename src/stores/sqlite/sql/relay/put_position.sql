INSERT OR REPLACE INTO postrider_positions (destination, lane, high, gaps, outage, written_at)
VALUES ($1, $2, $3, $4, nullif($5, ''), postrider_now(0))
