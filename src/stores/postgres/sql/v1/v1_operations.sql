-- Version 1: recording destinations, and what operators do.

-- Waits for checkpoints under way, and keeps relays off the destination until the commit.
CREATE FUNCTION postrider.revoke_leases(the_destination text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM FROM postrider.destinations WHERE name = the_destination FOR UPDATE;
  DELETE FROM postrider.leases WHERE destination = the_destination;
END $$;

CREATE FUNCTION postrider.records_digest() RETURNS text LANGUAGE sql STABLE AS $$
  SELECT coalesce(encode(sha256(convert_to(
    string_agg((name, scheme, types, lanes)::text, '' ORDER BY name), 'UTF8')), 'hex'), '')
  FROM postrider.destinations
$$;

-- The client plans a change from the records that it has read, and starts again if they are stale.
CREATE FUNCTION postrider.lock_records(digest text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_advisory_xact_lock(1886352244, 2);
  IF postrider.records_digest() <> digest THEN
    RAISE serialization_failure USING MESSAGE = 'the destinations on record keep changing';
  END IF;
END $$;

-- The position that covers what has committed, and nothing that may yet.
CREATE FUNCTION postrider.present_position(OUT high bigint, OUT gaps int8multirange)
LANGUAGE plpgsql AS $$
DECLARE
  closed constant bigint := (SELECT last_value FROM postrider.closed_through);
BEGIN
  PERFORM postrider.check_definitions();
  high := postrider.check_sequence(0);
  gaps := '{}';
  IF NOT EXISTS (SELECT FROM postrider.open_writers()) THEN
    PERFORM postrider.close_through(high);
    RETURN;
  END IF;
  SELECT coalesce(max(seq), closed),
         coalesce(range_agg(int8range(before + 1, seq)) FILTER (WHERE seq > before + 1), '{}')
  INTO high, gaps
  FROM (SELECT seq, lag(seq, 1, closed) OVER (ORDER BY seq) AS before
        FROM postrider.messages WHERE seq > closed) AS visible;
END $$;

CREATE FUNCTION postrider.add_destination(
    the_name text, the_scheme text, the_types text[], the_lanes integer, start_now boolean)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  high bigint := 0;
  gaps int8multirange := '{}';
BEGIN
  IF start_now THEN SELECT * INTO high, gaps FROM postrider.present_position(); END IF;
  INSERT INTO postrider.destinations (name, scheme, types, lanes)
  VALUES (the_name, the_scheme, the_types, the_lanes);
  PERFORM postrider.append_checkpoint(the_name, lane, high, gaps, NULL)
  FROM generate_series(0, the_lanes - 1) AS lane;
END $$;

CREATE FUNCTION postrider.change_destination(
    the_name text, the_scheme text, the_types text[], the_lanes integer)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  shared record;
BEGIN
  PERFORM postrider.revoke_leases(the_name);
  DELETE FROM postrider.candidates WHERE destination = the_name;
  IF the_lanes <> (SELECT lanes FROM postrider.destinations WHERE name = the_name) THEN
    SELECT min(p.high) AS high,
           coalesce(range_agg(gap) FILTER (WHERE gap IS NOT NULL), '{}')
             * int8multirange(int8range(1, min(p.high) + 1)) AS gaps
    INTO shared FROM postrider.positions p LEFT JOIN unnest(p.gaps) AS gap ON true
    WHERE p.destination = the_name;
    DELETE FROM postrider.checkpoints WHERE destination = the_name AND lane >= the_lanes;
    PERFORM postrider.append_checkpoint(the_name, lane, shared.high, shared.gaps, NULL)
    FROM generate_series(0, the_lanes - 1) AS lane;
    UPDATE postrider.parked SET lane = postrider.lane_of(key, seq, the_lanes)
    WHERE destination = the_name AND lane <> postrider.lane_of(key, seq, the_lanes);
  END IF;
  UPDATE postrider.destinations SET (scheme, types, lanes) = (the_scheme, the_types, the_lanes)
  WHERE name = the_name;
END $$;

-- NULL sets no condition.
CREATE FUNCTION postrider.find_dead(
    ids uuid[], the_destination text, type_pattern text, the_key text, error_part text,
    since timestamptz, until timestamptz)
RETURNS SETOF postrider.parked LANGUAGE sql STABLE AS $$
  SELECT * FROM postrider.parked
  WHERE state = 'dead'
    AND (ids IS NULL OR id = ANY (ids))
    AND (the_destination IS NULL OR destination = the_destination)
    AND (type_pattern IS NULL OR type LIKE ANY (postrider.like_patterns(ARRAY[type_pattern])))
    AND (the_key IS NULL OR key = the_key)
    AND (error_part IS NULL OR strpos(coalesce(last_error, ''), error_part) > 0)
    AND (since IS NULL OR changed_at >= since)
    AND (until IS NULL OR changed_at < until)
$$;

-- Revokes the leases, and returns those of `seqs` that are dead even then, in the log's order.
CREATE FUNCTION postrider.seize_dead(the_destination text, seqs bigint[])
RETURNS bigint[] LANGUAGE plpgsql AS $$
BEGIN
  PERFORM postrider.revoke_leases(the_destination);
  RETURN ARRAY(
    SELECT chosen FROM unnest(seqs) AS chosen
    WHERE (SELECT state FROM postrider.parked WHERE destination = the_destination AND seq = chosen)
          = 'dead'
    ORDER BY chosen);
END $$;

CREATE FUNCTION postrider.replay(the_destination text, seqs bigint[])
RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
  the_seq bigint;
BEGIN
  seqs := postrider.seize_dead(the_destination, seqs);
  FOREACH the_seq IN ARRAY seqs LOOP
    UPDATE postrider.parked p
    SET attempts = 0, unanswered = false, changed_at = statement_timestamp(),
        place = CASE WHEN p.key IS NOT NULL THEN coalesce(p.place, nextval('postrider.places')) END,
        (state, due_at) = (
          SELECT CASE WHEN leads THEN 'retrying' ELSE 'blocked' END,
                 CASE WHEN leads THEN statement_timestamp() END
          FROM coalesce((SELECT h.seq = p.seq FROM postrider.line_head(the_destination, p.key) h),
                        true) AS leads)
    WHERE p.destination = the_destination AND p.seq = the_seq;
  END LOOP;
  RETURN cardinality(seqs);
END $$;

CREATE FUNCTION postrider.discard(the_destination text, seqs bigint[])
RETURNS integer LANGUAGE plpgsql AS $$
BEGIN
  seqs := postrider.seize_dead(the_destination, seqs);
  PERFORM postrider.unpark(the_destination, seqs);
  RETURN cardinality(seqs);
END $$;
