SELECT `key`, id, type, state, coalesce(last_error, ''), enqueued_at,
  least($3, (SELECT count(*) FROM postrider_parked FORCE INDEX (postrider_parked_keys)
             WHERE destination = $1 AND `key` = $2 AND aside_route <=> NULL AND place > h.place
               ${parts/beyond_the_index}))
FROM (
  SELECT `key`, id, type, state, last_error, enqueued_at, place
  FROM postrider_parked FORCE INDEX (postrider_parked_keys)
  WHERE destination = $1 AND `key` = $2 AND aside_route <=> NULL AND place IS NOT NULL
  ORDER BY aside_route, place LIMIT 1) AS h
