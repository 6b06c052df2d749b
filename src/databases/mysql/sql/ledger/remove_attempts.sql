-- For the last condition, see parts/beyond_the_index.sql.
DELETE a FROM postrider_attempts AS a FORCE INDEX (PRIMARY)
WHERE destination = $1 AND seq IN ($list2) AND outcome IS NOT NULL
