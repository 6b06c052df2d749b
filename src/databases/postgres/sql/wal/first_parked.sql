-- Up to $3 parked rows, each with the key that it holds up, or else one row of NULLs beside the
-- time. No row if the lease is lost.
SELECT statement_timestamp(), seq, row_id, CASE WHEN place IS NOT NULL THEN key END
FROM (SELECT) AS always LEFT JOIN (
  SELECT seq, row_id, place, key FROM postrider.parked WHERE destination = $1 ORDER BY seq LIMIT $3
) AS first ON true
WHERE (SELECT true FROM postrider.valid_leases WHERE destination = $1 AND lane = 0 AND token = $2)
