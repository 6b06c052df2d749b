-- $2 has the numbers, $3 the changes, and $4 says how many there are.
INSERT INTO postrider_parked (
  destination, lane, changed_at, seq, id, type, schema_version, `key`, content_type, occurred_at,
  not_before, enqueued_at, traceparent, tracestate, headers, payload, payload_bytes)
SELECT $1, ${parts/lane_number} % lanes, ${parts/present}, seq, m.id, type, schema_version, `key`,
  content_type, occurred_at, not_before, enqueued_at, traceparent, tracestate, headers, payload,
  payload_bytes
FROM postrider_destinations AS d STRAIGHT_JOIN postrider_numbered AS m
WHERE d.id = $1 AND source = '' AND m.seq IN ($list2)
  AND (SELECT 1 FROM postrider_parked AS p WHERE p.destination = $1 AND p.seq = m.seq) IS NULL;
UPDATE JSON_TABLE(CONVERT($3 USING utf8mb4), '$[*]' COLUMNS (
    number FOR ORDINALITY, seq BIGINT PATH '$.seq', state VARCHAR(9) CHARACTER SET ascii PATH '$.state',
    in_line INT PATH '$.in_line', due VARCHAR(20) CHARACTER SET ascii PATH '$.due',
    wait_ms BIGINT PATH '$.wait', attempts INT PATH '$.attempts', unanswered INT PATH '$.unanswered',
    error TEXT CHARACTER SET utf8mb4 PATH '$.error', front_place BIGINT PATH '$.front_place',
    route TEXT CHARACTER SET utf8mb4 PATH '$.route', replays INT PATH '$.replays')) AS c
STRAIGHT_JOIN postrider_parked AS p FORCE INDEX (PRIMARY) ON p.destination = $1 AND p.seq = c.seq
SET p.state = coalesce(c.state, p.state),
    p.changed_at = IF(c.state IS NULL, p.changed_at, ${parts/present}),
    p.attempts = coalesce(c.attempts, p.attempts),
    p.unanswered = coalesce(c.unanswered, p.unanswered),
    p.last_error = nullif(coalesce(CAST(c.error AS BINARY), p.last_error), ''),
    p.route = CAST(c.route AS BINARY),
    p.aside_route = IF(c.in_line, NULL, CAST(c.route AS BINARY)),
    p.place = CASE WHEN c.in_line AND p.`key` IS NOT NULL THEN
      coalesce(c.front_place, p.place,
               (SELECT last_place FROM postrider_destinations WHERE id = $1) + c.number) END,
    p.due_at = CASE c.due
      WHEN 'after_wait' THEN
        DATE_FORMAT(UTC_TIMESTAMP(6) + INTERVAL c.wait_ms * 1000 MICROSECOND, ${parts/as_stored_time})
      WHEN 'at_not_before' THEN coalesce(p.not_before, ${parts/present})
      WHEN 'in_turn' THEN IF(p.`key` IS NULL, ${parts/present}, NULL) END
WHERE p.state NOT IN ('discarded', 'cancelled') AND (c.state IS NOT NULL OR p.state = 'dead')
  AND (c.replays IS NULL OR c.replays = coalesce(p.replays, 0));
UPDATE postrider_destinations SET last_place = last_place + $4 WHERE id = $1;
SELECT ${parts/deleted_from_log} AS problem
FROM postrider_parked FORCE INDEX (PRIMARY) WHERE destination = $1 AND seq IN ($list2)
  ${parts/beyond_the_index}
HAVING count(*) < $4
