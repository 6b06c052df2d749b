UPDATE postrider_parked INDEXED BY postrider_parked_states SET place = NULL
WHERE destination = $1 AND state = 'dead' AND lane = $2 AND place IS NOT NULL
RETURNING key
