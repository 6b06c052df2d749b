-- After matching_dead. Parameter 9 is the actor, 10 the subject, and 11 the limit.
, chosen AS MATERIALIZED (SELECT * FROM matching ORDER BY seq, destination, died_at LIMIT $11),
consumers_rows AS (SELECT postrider.inbox_dead_row(consumer, id) AS address FROM chosen)
