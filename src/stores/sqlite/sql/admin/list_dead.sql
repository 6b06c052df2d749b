SELECT destination, id, type, key, attempts, last_error, changed_at
FROM matching ORDER BY seq, destination LIMIT $8
