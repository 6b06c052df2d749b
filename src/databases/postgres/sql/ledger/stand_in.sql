-- One heartbeat for the lanes in $1. It gives nothing unless it has renewed all, and each has the
-- candidates that it knows of. Otherwise it gives a text that changes with what else a lane heeds.
-- It waits for no row, since an operator locks leases in an order of its own.
WITH resting AS (
  SELECT d.id, d.paused, d.operator_changes = r.operator_changes AS knows_changes, r.*,
         clock_timestamp() + r.ttl * interval '1 ms' AS lasts_until
  FROM jsonb_to_recordset($1::jsonb) AS r (source text, name text, lane integer, relay text,
         token uuid, ttl bigint, operator_changes bigint, relays text[])
  LEFT JOIN postrider.destinations d ON d.source = r.source AND d.name = r.name),
stood AS (
  UPDATE postrider.candidates c SET expires_at = r.lasts_until, trouble = NULL
  FROM resting r,
       LATERAL (SELECT FROM postrider.candidates
                WHERE (destination, lane, relay) = (r.id, r.lane, r.relay)
                FOR NO KEY UPDATE SKIP LOCKED) AS free
  WHERE (c.destination, c.lane, c.relay) = (r.id, r.lane, r.relay)
  RETURNING 1),
renewed AS (
  UPDATE postrider.valid_leases l SET expires_at = r.lasts_until
  FROM resting r,
       LATERAL (SELECT FROM postrider.valid_leases
                WHERE (destination, lane, token) = (r.id, r.lane, r.token)
                FOR NO KEY UPDATE SKIP LOCKED) AS free
  WHERE (l.destination, l.lane, l.token) = (r.id, r.lane, r.token)
  RETURNING 1)
SELECT concat_ws(' ', postrider.last_drawn(),
                 (SELECT installed::text FROM (${migrations/last_migration}) AS installed),
                 (${parts/stored_read_only}))
FROM resting r,
     LATERAL (SELECT ARRAY(SELECT relay FROM postrider.candidates
                           WHERE (destination, lane) = (r.id, r.lane) AND NOT r.paused
                             AND expires_at >= clock_timestamp()) AS relays OFFSET 0) AS present
HAVING bool_and(r.knows_changes AND r.relays @> present.relays AND r.relays <@ present.relays)
   AND count(*) = (SELECT count(*) FROM stood) AND count(r.token) = (SELECT count(*) FROM renewed)
