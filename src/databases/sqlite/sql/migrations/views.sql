-- Every migration replaces these.

-- The ranges of numbers that each lane has yet to deal with.
DROP VIEW IF EXISTS postrider_open_ranges;
CREATE VIEW postrider_open_ranges AS
SELECT destination, lane, CAST(gap.key AS INTEGER) AS first_seq, gap.value AS last_seq
FROM postrider_positions, json_each(gaps) AS gap
UNION ALL
SELECT destination, lane, high + 1, 9223372036854775807 FROM postrider_positions
WHERE destination IN (SELECT id FROM postrider_destination_records WHERE source = '');

-- SQL has no SHA-256 to find a key's lane, so a keyed message is pending until all lanes pass it,
-- and skipped if any lane has passed it under types that did not want it.
DROP VIEW IF EXISTS postrider_deliveries;
CREATE VIEW postrider_deliveries AS
SELECT d.name AS destination, seq, p.id, type, ${parts/own_key} AS key,
  ${parts/shown_state} AS state,
  attempts, last_error, due_at, occurred_at, enqueued_at, d.source,
  ${parts/awaited_route} AS route, ${parts/endpoint} AS endpoint
FROM postrider_parked AS p JOIN postrider_destination_records AS d ON d.id = p.destination
UNION ALL
SELECT d.name, m.seq, m.id, m.type, m.key,
  CASE WHEN NOT EXISTS (
    SELECT 1 FROM postrider_positions AS p
    WHERE p.destination = d.id AND (m.key IS NOT NULL OR p.lane = m.seq % d.lanes)
      AND (m.seq > p.high OR EXISTS (
        SELECT 1 FROM json_each(p.gaps) AS gap
        WHERE m.seq BETWEEN CAST(gap.key AS INTEGER) AND gap.value))
  ) THEN CASE
    WHEN ${parts/has_endpoint_copy} THEN 'partial'
    WHEN (SELECT min(number) IS NOT min(CASE WHEN m.type GLOB replace(replace(
                   pattern, '[', '[[]'), '?', '[?]') THEN number END)
          FROM postrider_former_types AS f
          WHERE f.destination = d.id AND m.seq BETWEEN f.first_seq AND f.last_seq
            AND (m.key IS NOT NULL OR f.lane = m.seq % f.lanes)) THEN 'skipped'
    WHEN EXISTS (SELECT 1 FROM postrider_dropped WHERE seq = m.seq AND destination = d.id)
      THEN 'dropped'
    ELSE 'delivered' END
  WHEN m.not_before > strftime('%Y-%m-%dT%H:%M:%f000Z', 'now') THEN 'delayed' ELSE 'pending' END,
  0, NULL, NULL, m.occurred_at, m.enqueued_at, d.source, NULL, NULL
FROM postrider_messages AS m, postrider_destination_records AS d
WHERE d.source = '' AND EXISTS (
    SELECT 1 FROM postrider_destination_types AS t
    WHERE t.destination = d.id
      AND m.type GLOB replace(replace(t.pattern, '[', '[[]'), '?', '[?]'))
  AND NOT EXISTS (SELECT 1 FROM postrider_parked WHERE destination = d.id AND seq = m.seq);

${routines/lines}

${routines/workers}

${routines/resetting}

-- Unlike the rows of postrider_migrations, this is in a dump of the schema alone.
DROP VIEW IF EXISTS postrider_schema_version;
CREATE VIEW postrider_schema_version AS SELECT {version} AS version, {usable_from} AS usable_from;
