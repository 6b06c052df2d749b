-- What is known of the log up to $1, whose destinations are in $2 and their lanes in $4.
-- For each last condition, see parts/beyond_the_index.sql.
DELETE k FROM postrider_key_index AS k FORCE INDEX (postrider_key_index_block)
WHERE last_seq <= $1 AND entries IS NOT NULL;
DELETE u FROM postrider_unparkings AS u FORCE INDEX (PRIMARY)
WHERE destination IN ($list2) AND first_seq <= $3 AND seqs IS NOT NULL;
DELETE c FROM postrider_checkpoints AS c FORCE INDEX (PRIMARY)
WHERE destination IN ($list2) AND lane IN ($list4) AND high <= $1 AND gaps IS NOT NULL
