-- Each message that is not yet due, in the log and with each destination that waits for it.
ahead AS (SELECT id, seq FROM logged WHERE not_before > ${parts/present})
SELECT id, seq, NULL, NULL FROM ahead WHERE $2 IS NULL
UNION ALL
SELECT m.id, m.seq, d.id, NULL FROM ahead AS m STRAIGHT_JOIN (${parts/chosen_destinations}) AS d
WHERE (SELECT state FROM postrider_unparked AS u
       WHERE u.seq = m.seq AND u.destination = d.id LIMIT 1) = 'delayed'
UNION ALL
SELECT id, seq, destination, NULL FROM copies
WHERE state = 'delayed' AND not_before > ${parts/present}
