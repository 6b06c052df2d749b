SELECT first_seq, last_seq FROM postrider_unread
WHERE destination = $1 AND lane = $2
ORDER BY first_seq
