-- A line is named by the same hash of its key as a letter is of its id.
SELECT w.`key`, w.message_id, coalesce(d.type, w.type),
  CASE WHEN w.dead THEN 'dead' ELSE ${parts/waiting_state} END,
  coalesce(d.last_error, w.last_error, ''), w.received_at,
  least($3, (SELECT count(*) - 1 FROM postrider_inbox_waiting FORCE INDEX (postrider_inbox_waiting_line)
             WHERE line = w.line))
FROM postrider_inbox_waiting AS w LEFT JOIN postrider_inbox_dead AS d ON d.letter = w.letter
WHERE w.place = (SELECT min(place) FROM postrider_inbox_waiting WHERE line = ${parts/letter_of_id})
