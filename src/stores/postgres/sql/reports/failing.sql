-- The start of blocked_keys and failures.
WITH failing AS (
  SELECT p.* FROM postrider.destinations d, unnest(ARRAY['retrying', 'dead']) AS wanted,
    LATERAL (SELECT destination, seq, id, type, key, state, place, last_error, enqueued_at, changed_at
             FROM postrider.parked WHERE state = wanted AND state <> '' AND destination = d.name
             ORDER BY seq LIMIT 10000) p)
