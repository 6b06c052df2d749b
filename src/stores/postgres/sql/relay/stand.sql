SELECT relay, coalesce((SELECT spread FROM postrider.destinations WHERE name = $1), 0)
FROM postrider.stand($1, $2, $3, $4) AS relay
