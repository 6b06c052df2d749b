-- Parameter 1 is the destination, 2 the consumer and 3 the id. A binary payload comes as base64.
WITH of_destination AS (
  UPDATE postrider.parked
  SET (type, schema_version, content_type, headers, payload, payload_bytes) =
      ($4, $5, $6, $7, $8, decode($9, 'base64'))
  WHERE state = 'dead' AND destination = $1 AND seq = $12 RETURNING 1
), of_consumer AS (
  UPDATE postrider.inbox_dead
  SET (type, schema_version, content_type, headers, payload, payload_bytes, edited, replayed_at) =
      ($4, $5, $6, $7, $8, decode($9, 'base64'), true, NULL)
  WHERE ctid = postrider.inbox_dead_row($2, $3) RETURNING 1)
SELECT postrider.record_act(
  'edit', $10, $11, (SELECT count(*) FROM of_destination) + (SELECT count(*) FROM of_consumer))
