-- A delayed message begins to age when it comes due.
SELECT count(*), min(max(enqueued_at, coalesce(not_before, '')))
FROM uncovered AS m
WHERE NOT EXISTS (SELECT 1 FROM postrider_parked WHERE destination = $1 AND seq = m.seq)
