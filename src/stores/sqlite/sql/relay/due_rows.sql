-- Without INDEXED BY, a planner that has seen one long line may choose to walk all of it.
SELECT seq, state, attempts, unanswered, key, place, due_at,
  state = 'delayed' AND EXISTS (
    SELECT 1 FROM postrider_parked INDEXED BY postrider_parked_lines
    WHERE destination = $1 AND key = p.key AND place IS NOT NULL)
FROM postrider_parked AS p INDEXED BY postrider_parked_due
WHERE destination = $1 AND lane = $2 AND due_at IS NOT NULL
ORDER BY due_at, seq
