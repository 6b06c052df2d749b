-- A destination's tokens, its last parked row, and the keys of $2 parked rows. A search for those
-- that are in lines would walk past all others.
(SELECT $1, token, NULL, NULL FROM postrider_leases FORCE INDEX (PRIMARY) WHERE destination = $1)
UNION ALL
(SELECT $1, NULL, (${ledger/last_parked}), NULL)
UNION ALL
(SELECT $1, NULL, NULL, `key` FROM postrider_parked FORCE INDEX (postrider_parked_lines)
 WHERE destination = $1 AND `key` IS NOT NULL LIMIT $2)
