-- A relay's reads. These functions are STABLE, so all of their queries share the
-- snapshot of the statement that calls them. read_log returns no row if the lease is lost,
-- and otherwise ends with a row that has no message.
--
-- Lookups are scalar subqueries because an EXISTS may be planned as a hash of the whole table.

CREATE OR REPLACE FUNCTION postrider.may_read(the_destination text, the_lane integer, the_token uuid)
RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
  PERFORM postrider.check_definitions();
  RETURN EXISTS (SELECT FROM postrider.valid_leases
                 WHERE destination = the_destination AND lane = the_lane AND token = the_token);
END $$;

CREATE OR REPLACE FUNCTION postrider.line_head(the_destination text, the_key text)
RETURNS TABLE (seq bigint) LANGUAGE sql STABLE AS $$
  SELECT seq FROM postrider.parked
  WHERE destination = the_destination AND key = the_key AND place IS NOT NULL
  ORDER BY place LIMIT 1
$$;

-- Kinds: 0 other, 1 delayed, 2 held, 3 ready. A payload over max_payload_bytes is left out, and its
-- size given. The last row has no kind, but the sequence's last value, the present time, and any
-- dormant writer that has ended. With such a one, it is the only row. A read `for_all` takes no heed of
-- lanes, types and parked rows.
CREATE OR REPLACE FUNCTION postrider.read_log(
    the_destination text, the_lane integer, the_token uuid, high bigint, gap_firsts bigint[],
    gap_lasts bigint[], skips_tail boolean, dormant_writers xid8[], max_rows bigint,
    max_payload_bytes bigint, for_all boolean)
RETURNS TABLE (seq bigint, kind integer, id uuid, type text, schema_version integer, key text,
               content_type text, headers text, traceparent text, tracestate text,
               occurred_at timestamptz, payload text, payload_bytes bytea,
               left_out_bytes integer, waiting_since timestamptz, ended_writer bigint)
LANGUAGE plpgsql STABLE AS $$
DECLARE
  read_at constant timestamptz := clock_timestamp();
  drawn bigint;
  lane_count integer;
  patterns text[];
  last_parked bigint;
  has_lines boolean;
  ended bigint;
BEGIN
  IF NOT postrider.may_read(the_destination, the_lane, the_token) THEN RETURN; END IF;
  drawn := postrider.check_sequence(high);

  SELECT d.lanes, d.type_patterns,
         (SELECT p.seq FROM postrider.parked p WHERE p.destination = d.id
          ORDER BY p.seq DESC LIMIT 1),
         (SELECT true FROM postrider.parked p WHERE p.destination = d.id AND p.place IS NOT NULL
          ORDER BY p.key, p.place LIMIT 1) IS NOT NULL,
         (SELECT writer::text::bigint FROM unnest(dormant_writers) AS writer
          WHERE pg_visible_in_snapshot(writer, pg_current_snapshot()) LIMIT 1)
  INTO STRICT lane_count, patterns, last_parked, has_lines, ended
  FROM postrider.destinations d WHERE d.id = the_destination;
  IF for_all THEN
    lane_count := 1; the_lane := 0; patterns := '{%}'; last_parked := NULL; has_lines := false;
  END IF;

  -- The join can only be a loop, which keeps each span's order. Naming m.seq in the outer ORDER BY
  -- would copy every row into a sort. octet_length reads no toasted value.
  RETURN QUERY
  SELECT m.seq, m.kind, m.id, m.type, m.schema_version, m.key, m.content_type,
         CASE WHEN m.kind = 3 THEN m.headers::text END, m.traceparent, m.tracestate, m.occurred_at,
         CASE WHEN m.kind = 3 AND m.size <= max_payload_bytes THEN m.payload END,
         CASE WHEN m.kind = 3 AND m.size <= max_payload_bytes THEN m.payload_bytes END,
         CASE WHEN m.size > max_payload_bytes THEN m.size END,
         greatest(m.enqueued_at, m.not_before), NULL::bigint
  FROM unnest(gap_firsts || (high + 1), gap_lasts || 9223372036854775807)
         WITH ORDINALITY AS span (first, last, number),
       LATERAL (
         SELECT m.*, coalesce(octet_length(m.payload), octet_length(m.payload_bytes)) AS size, CASE
           WHEN NOT m.type LIKE ANY (patterns)
             OR postrider.lane_of(m.key, m.seq, lane_count) <> the_lane THEN 0
           WHEN (m.seq <= last_parked) IS TRUE
             AND (SELECT true FROM postrider.parked p
                  WHERE p.destination = the_destination AND p.seq = m.seq) THEN 0
           WHEN m.not_before > read_at THEN 1
           WHEN has_lines AND m.key IS NOT NULL
             AND (SELECT true FROM postrider.line_head(the_destination, m.key)) THEN 2
           ELSE 3 END AS kind
         FROM postrider.messages m
         WHERE m.seq BETWEEN span.first AND span.last ORDER BY m.seq LIMIT max_rows) m
  WHERE ended IS NULL AND (span.first <= high OR NOT skips_tail)
  ORDER BY span.number LIMIT max_rows;

  seq := drawn;
  waiting_since := read_at;
  ended_writer := ended;
  RETURN NEXT;
END $$;

-- For each destination: its valid tokens, its last parked row, and the first keys that have lines.
CREATE OR REPLACE FUNCTION postrider.read_summaries(the_destinations text[], max_keys integer)
RETURNS TABLE (id text, valid_token uuid, last_parked bigint, held_key text)
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN QUERY
  SELECT listed, summary.* FROM unnest(the_destinations) AS listed, LATERAL (
    SELECT token, NULL::bigint, NULL::text FROM postrider.valid_leases WHERE destination = listed
    UNION ALL
    (SELECT NULL, seq, NULL FROM postrider.parked WHERE destination = listed
     ORDER BY seq DESC LIMIT 1)
    UNION ALL
    (WITH RECURSIVE held (key) AS (
       (SELECT key FROM postrider.parked WHERE destination = listed AND place IS NOT NULL
        ORDER BY key, place LIMIT 1)
       UNION ALL
       SELECT (SELECT p.key FROM postrider.parked p
               WHERE p.destination = listed AND p.key > held.key AND p.place IS NOT NULL
               ORDER BY p.key, p.place LIMIT 1)
       FROM held WHERE held.key IS NOT NULL)
     SELECT NULL, NULL, key COLLATE "default" FROM held WHERE key IS NOT NULL LIMIT max_keys)
  ) AS summary;
END $$;
