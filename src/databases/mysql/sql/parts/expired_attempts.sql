-- The attempts for the destinations in $1, up to the number $3, of messages that are not parked.
-- The second range has the endpoints' copies of those. For `outcome`, see parts/beyond_the_index.sql.
FROM postrider_attempts
WHERE destination IN ($list1) AND (seq <= $3 OR seq BETWEEN 2305843009213693952
       AND (least($3, 2199023255551) + 2199023255553) * 1048576 - 1)
  AND (SELECT 1 FROM postrider_parked AS p
       WHERE p.destination = postrider_attempts.destination AND p.seq = postrider_attempts.seq) IS NULL
  AND outcome IS NOT NULL
LIMIT $2
