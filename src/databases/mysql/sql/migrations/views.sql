-- Every migration replaces these.

-- The messages, spelled as in our other tables.
CREATE OR REPLACE SQL SECURITY INVOKER VIEW postrider_numbered AS
SELECT inserted, seq, lower_id AS id, CAST(type AS BINARY) AS type, schema_version,
  CAST(`key` AS BINARY) AS `key`,
  CAST(${parts/content_type} AS BINARY) AS content_type,
  CAST(DATE_FORMAT(occurred_at, '%Y-%m-%dT%H:%i:%s.%fZ') AS BINARY) AS occurred_at,
  CAST(DATE_FORMAT(not_before, '%Y-%m-%dT%H:%i:%s.%fZ') AS BINARY) AS not_before,
  CAST(DATE_FORMAT(enqueued_at, '%Y-%m-%dT%H:%i:%s.%fZ') AS BINARY) AS enqueued_at,
  traceparent, tracestate, headers, payload, payload_bytes, size
FROM postrider_messages FORCE INDEX (postrider_messages_seq, postrider_messages_id);

-- The ranges of numbers that each lane has yet to deal with. The gaps are respelled as pairs,
-- since looking each up by its name would take quadratic time.
CREATE OR REPLACE SQL SECURITY INVOKER VIEW postrider_open_ranges AS
SELECT destination, lane, gap.first_seq, gap.last_seq
FROM postrider_positions, JSON_TABLE(
  replace(replace(replace(replace(replace(gaps, ',', '],['), ':', ','), '"', ''), '{', '[['), '}', ']]'),
  '$[*]' COLUMNS (first_seq BIGINT PATH '$[0]', last_seq BIGINT PATH '$[1]')) AS gap
WHERE gap.first_seq IS NOT NULL
UNION ALL
SELECT destination, lane, high + 1, 9223372036854775807 FROM postrider_positions
WHERE destination IN (SELECT id FROM postrider_destinations WHERE source = '');

-- How each message of the log stands with each destination that wants it and has no copy.
-- Left to itself, MySQL would work that out for the whole log before it looked for one message.
CREATE OR REPLACE ALGORITHM = MERGE SQL SECURITY INVOKER VIEW postrider_unparked AS
SELECT m.seq, d.id AS destination, CAST(CASE
    WHEN m.seq > 0 AND NOT EXISTS (
      SELECT 1 FROM postrider_open_ranges AS u
      WHERE u.destination = d.id AND m.seq BETWEEN u.first_seq AND u.last_seq AND u.lane =
        coalesce(CAST(CONV(LEFT(SHA2(m.`key`, 256), 8), 16, 10) AS SIGNED), m.seq) % d.lanes)
      THEN CASE
        WHEN d.scheme = 'endpoints' AND EXISTS (
          SELECT 1 FROM postrider_parked AS p WHERE p.destination = d.id AND p.origin_seq = m.seq)
          THEN 'partial'
        WHEN (SELECT NOT (min(f.number) <=> min(CASE WHEN CAST(m.type AS BINARY) LIKE
                replace(replace(replace(replace(f.pattern, '!', '!!'), '%', '!%'), '_', '!_'),
                        '*', '%') ESCAPE '!' THEN f.number END))
              FROM postrider_former_types AS f
              WHERE f.destination = d.id AND m.seq BETWEEN f.first_seq AND f.last_seq AND f.lane =
                coalesce(CAST(CONV(LEFT(SHA2(m.`key`, 256), 8), 16, 10) AS SIGNED), m.seq) % f.lanes)
          THEN 'skipped'
        WHEN EXISTS (SELECT 1 FROM postrider_dropped AS x
                     WHERE x.seq = m.seq AND x.destination = d.id) THEN 'dropped'
        ELSE 'delivered' END
    WHEN m.not_before > UTC_TIMESTAMP(6) THEN 'delayed' ELSE 'pending' END AS BINARY) AS state,
  m.lower_id AS id, m.type, m.`key`, m.occurred_at, m.enqueued_at, d.name
FROM postrider_messages AS m FORCE INDEX (postrider_messages_seq, postrider_messages_id),
  postrider_destinations AS d
WHERE d.source = ''
  AND (SELECT 1 FROM postrider_destination_types AS t
       WHERE t.destination = d.id AND CAST(m.type AS BINARY) LIKE
        replace(replace(replace(replace(t.pattern, '!', '!!'), '%', '!%'), '_', '!_'), '*', '%')
        ESCAPE '!' LIMIT 1) IS NOT NULL
  AND (SELECT 1 FROM postrider_parked AS p WHERE p.destination = d.id AND p.seq = m.seq) IS NULL;

CREATE OR REPLACE SQL SECURITY INVOKER VIEW postrider_deliveries AS
SELECT CONVERT(d.name USING utf8mb4) AS destination, seq, CONVERT(p.id USING utf8mb4) AS id,
  CONVERT(type USING utf8mb4) AS type, CONVERT(${parts/own_key} USING utf8mb4) AS `key`,
  CONVERT(${parts/shown_state} USING utf8mb4) AS state,
  attempts, CONVERT(last_error USING utf8mb4) AS last_error,
  CAST(LEFT(due_at, 26) AS DATETIME(6)) AS due_at,
  CAST(LEFT(occurred_at, 26) AS DATETIME(6)) AS occurred_at,
  CAST(LEFT(enqueued_at, 26) AS DATETIME(6)) AS enqueued_at,
  CONVERT(d.source USING utf8mb4) AS source, CONVERT(route USING utf8mb4) AS route,
  CONVERT(${parts/endpoint} USING utf8mb4) AS endpoint
FROM postrider_parked AS p JOIN postrider_destinations AS d ON d.id = p.destination
UNION ALL
SELECT CONVERT(name USING utf8mb4), seq, CONVERT(id USING utf8mb4), type, `key`,
  CONVERT(state USING utf8mb4), 0, NULL, NULL, occurred_at, enqueued_at, _utf8mb4'', NULL, NULL
FROM postrider_unparked WHERE NOT seq <=> 0
UNION ALL
-- These have no number yet. With nullif in the part above, a search by seq would get no index.
SELECT CONVERT(name USING utf8mb4), NULL, CONVERT(id USING utf8mb4), type, `key`,
  CONVERT(state USING utf8mb4), 0, NULL, NULL, occurred_at, enqueued_at, _utf8mb4'', NULL, NULL
FROM postrider_unparked WHERE seq = 0;

-- Unlike the rows of postrider_migrations, this is in a dump of the schema alone.
CREATE OR REPLACE SQL SECURITY INVOKER VIEW postrider_schema_version AS
SELECT {version} AS version, {usable_from} AS usable_from;
