SELECT postrider.replay(destination, array_agg(seq))
FROM postrider.find_dead($1, $2, $3, $4, $5, $6, $7) GROUP BY destination ORDER BY destination
