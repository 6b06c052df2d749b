UPDATE postrider_parked SET due_at = postrider_now(0)
WHERE due_at IS NULL AND state <> 'dead' AND rowid = (
  SELECT rowid FROM postrider_parked INDEXED BY postrider_parked_lines
  WHERE destination = $1 AND key = $2 AND place IS NOT NULL
  ORDER BY place LIMIT 1)
