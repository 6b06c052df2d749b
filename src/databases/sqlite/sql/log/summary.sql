-- A destination's tokens, its last parked row, and the keys of the first $2 rows in lines.
SELECT $1, token, NULL, NULL FROM postrider_leases WHERE destination = $1
UNION ALL
SELECT $1, NULL, (${ledger/last_parked}), NULL
UNION ALL
SELECT $1, NULL, NULL, key
FROM (SELECT key FROM postrider_parked INDEXED BY postrider_parked_lines
      WHERE destination = $1 AND place IS NOT NULL LIMIT $2)
