SELECT destination, id::text, type, key, attempts, last_error, changed_at
FROM postrider.find_dead($1, $2, $3, $4, $5, $6, $7) ORDER BY seq, destination LIMIT $8
