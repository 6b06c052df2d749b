SELECT seq, state, attempts, unanswered
FROM postrider_parked INDEXED BY postrider_parked_lines
WHERE destination = $1 AND key = $2 AND place > $3
ORDER BY place
