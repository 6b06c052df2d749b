SELECT route, min(seq) FROM (
  SELECT route, seq FROM postrider_parked FORCE INDEX (postrider_parked_backlogs)
  WHERE destination = $1 AND lane = $2 AND state = $3 AND route > $4 ${parts/beyond_the_index}
  ORDER BY route, seq LIMIT $5) AS stretch
GROUP BY route ORDER BY route
