-- The start of each statement that takes a DeadFilter. $1 is a JSON object whose keys are the ids.
WITH matching AS (
  SELECT p.destination, seq, id, type, key, attempts, last_error, changed_at
  FROM postrider_destinations AS d
  CROSS JOIN postrider_parked AS p INDEXED BY postrider_parked_states
  WHERE p.destination = d.name AND state = 'dead'
    AND ($1 IS NULL OR id IN (SELECT lower(key) FROM json_each($1)))
    AND ($2 IS NULL OR d.name = $2)
    AND ($3 IS NULL OR postrider_matches($3, type))
    AND ($4 IS NULL OR key = $4)
    AND ($5 IS NULL OR instr(coalesce(last_error, ''), $5) > 0)
    AND ($6 IS NULL OR changed_at >= $6)
    AND ($7 IS NULL OR changed_at < $7))
