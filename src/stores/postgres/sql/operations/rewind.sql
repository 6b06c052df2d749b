-- What was confirmed since the last checkpoint is sent again too, since its lease is revoked.
WITH start AS MATERIALIZED (SELECT min(seq) AS seq FROM postrider.messages WHERE enqueued_at >= $2),
again AS MATERIALIZED (
  SELECT count(*) FROM postrider.deliveries
  WHERE destination = $1 AND seq >= (SELECT seq FROM start) AND state = 'delivered')
SELECT postrider.record_act('rewind', $3, $4, count),
       CASE WHEN $3::text IS NOT NULL THEN postrider.rewind($1, seq) END
FROM again, start
