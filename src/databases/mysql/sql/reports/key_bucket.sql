SELECT last_seq, entries FROM postrider_key_index FORCE INDEX (PRIMARY)
WHERE bucket = $1 ORDER BY last_seq
