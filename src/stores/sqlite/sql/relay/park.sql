-- $8 says whether the row belongs in its key's line. Lines::settle corrects the due times of lines.
UPDATE postrider_parked AS p SET
  state = $3, attempts = $4, last_error = nullif($5, ''), unanswered = $6,
  changed_at = postrider_now(0),
  due_at = CASE
    WHEN $3 = 'delayed' THEN coalesce(not_before, postrider_now(0))
    WHEN $3 = 'retrying' THEN postrider_now($7)
    WHEN $3 = 'blocked' AND key IS NULL THEN postrider_now(0)
  END,
  place = CASE WHEN $8 AND key IS NOT NULL THEN coalesce(place, 1 + (
    SELECT place FROM postrider_parked INDEXED BY postrider_parked_lines
    WHERE destination = $1 AND key = p.key AND place IS NOT NULL
    ORDER BY place DESC LIMIT 1), 1) END
WHERE destination = $1 AND seq = $2
RETURNING key
