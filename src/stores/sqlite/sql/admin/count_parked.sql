SELECT count(*), min(max(enqueued_at, coalesce(not_before, '')))
FROM postrider_parked INDEXED BY postrider_parked_states
WHERE destination = $1 AND state = $2
