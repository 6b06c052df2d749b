SELECT first_seq, last_seq FROM postrider_open_ranges
WHERE destination = $1 AND lane = $2
ORDER BY first_seq
