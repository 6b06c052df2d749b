INSERT INTO postrider_leases (destination, lane, relay, token, expires_at)
VALUES ($1, $2, $3, $4, postrider_now($5))
ON CONFLICT (destination, lane) DO UPDATE
SET relay = $3, token = $4, expires_at = excluded.expires_at
WHERE relay = $3 OR expires_at <= postrider_now(0)
