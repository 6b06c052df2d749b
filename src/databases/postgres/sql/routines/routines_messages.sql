-- What guards the log.

-- Gives each value as a string, and checks the size of the object as written without spaces.
CREATE OR REPLACE FUNCTION postrider.checked_headers(headers jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
  spaces bigint;
BEGIN
  IF jsonb_typeof(headers) = 'null' THEN
    RETURN NULL;
  ELSIF jsonb_typeof(headers) <> 'object' OR headers ? '' THEN
    RAISE check_violation USING MESSAGE = 'headers must be a JSON object, and each needs a name';
  END IF;
  IF headers @? 'strict $.* ? (@.type() != "string")' THEN
    headers := (SELECT jsonb_object_agg(key, coalesce(value, 'null'))
                FROM jsonb_each_text(headers));
  END IF;
  IF octet_length(headers::text) > 16384 THEN
    spaces := (SELECT 2 * count(*) - 1 FROM jsonb_object_keys(headers));
    IF octet_length(headers::text) - spaces > 16384 THEN
      RAISE check_violation USING MESSAGE = 'headers must be at most 16384 bytes of JSON';
    END IF;
  END IF;
  RETURN headers;
END $$;

-- Under bytea_output = 'escape', a cast leaves an octal escape for each byte that is not plain ASCII.
CREATE OR REPLACE FUNCTION postrider.is_cast_bytea(VARIADIC texts text[])
RETURNS boolean LANGUAGE sql STABLE AS $$
  SELECT bool_or(CASE current_setting('bytea_output')
    WHEN 'hex' THEN one COLLATE "C" ~ E'^\\\\x[0-9a-f]*$' AND octet_length(one) % 2 = 0
    ELSE replace(one COLLATE "C", E'\\\\', '') ~ E'\\\\[0-3][0-7][0-7]' END)
  FROM unnest(texts) AS one
$$;

-- A database keeps its encoding, so the planner may answer this once.
CREATE OR REPLACE FUNCTION postrider.is_utf8() RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
  SELECT getdatabaseencoding() = 'UTF8'
$$;

-- One trigger in place of CHECK constraints, which are planned again for every INSERT, and whose
-- errors print the whole row, payload included.
--
-- Each transaction prepares all of every expression that it reaches, even the branches of a CASE that
-- it does not take. That is most of this function's cost, so whatever is rare stands behind an IF.
CREATE OR REPLACE FUNCTION postrider.check_message() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  <<checks>> BEGIN
    -- One expression for a new row of JSON spares a dozen. It may pass only what the rest would.
    IF num_nonnulls(OLD.seq, NEW.payload_bytes, NEW.not_before,
                    nullif(NEW.content_type, 'application/json')) = 0 THEN
      BEGIN
        IF NEW.seq = currval('postrider.messages_seq_seq')
           AND NEW.seq > pg_sequence_last_value('postrider.closed_through')
           AND pg_try_advisory_xact_lock_shared(1886352244, 4)
           AND int4range '[1,255]' @> octet_length(NEW.type) AND octet_length(NEW.payload) <= 16777216
           AND tstzrange '[0001-01-01Z,10000-01-01Z)' @> NEW.enqueued_at
           AND tstzrange '[0001-01-01Z,10000-01-01Z)' @> NEW.occurred_at
           AND NEW.schema_version >= 1 AND NEW.id IS NOT NULL
           AND (octet_length(NEW.key) > 255 OR current_setting('postrider.traceparent', true) <> ''
                OR NEW.payload LIKE E'\\\\%' OR NEW.key LIKE E'\\\\%' OR NEW.type LIKE E'\\\\%'
                OR current_setting('bytea_output') <> 'hex') IS NOT TRUE THEN
          NEW.content_type := 'application/json';
          EXIT checks;
        END IF;
      EXCEPTION WHEN object_not_in_prerequisite_state THEN
        NULL;
      END;
    END IF;

    IF TG_OP = 'INSERT' THEN
      BEGIN
        IF NEW.seq <> currval('postrider.messages_seq_seq') THEN
          RAISE object_not_in_prerequisite_state;
        END IF;
      EXCEPTION WHEN object_not_in_prerequisite_state THEN
        -- Logical replication rightly brings its own numbers.
        IF current_setting('session_replication_role') <> 'replica' THEN
          RAISE SQLSTATE 'PR001' USING MESSAGE =
            'a message with a seq of its own might never be delivered. Leave out the column seq';
        END IF;
      END;
      IF (NEW.seq > pg_sequence_last_value('postrider.closed_through')) IS NOT TRUE THEN
        IF pg_sequence_last_value('postrider.closed_through') IS NULL THEN
          RAISE SQLSTATE 'PR001' USING MESSAGE =
            'Postrider''s tables were restored without their data. Run: postrider migrate --db URL';
        END IF;
        RAISE SQLSTATE 'PR001' USING MESSAGE = format(
          'relays have passed number %s, so this message would never be delivered. If the sequence '
          'was set back, run: SELECT postrider.repair_sequence()', NEW.seq);
      END IF;
      -- NOTIFY makes commits take turns, so it is only for a relay that sleeps with this lock.
      IF NOT pg_try_advisory_xact_lock_shared(1886352244, 4) THEN NOTIFY postrider; END IF;
      IF current_setting('postrider.traceparent', true) IS NOT NULL THEN
        IF NEW.traceparent IS NULL AND current_setting('postrider.traceparent') <> '' THEN
          -- This transaction has taken a message, whose trace goes on.
          NEW.traceparent := current_setting('postrider.traceparent');
          NEW.tracestate := nullif(current_setting('postrider.tracestate', true), '');
        END IF;
      END IF;
    END IF;

    IF (int4range '[1,255]' @> octet_length(NEW.type)) IS NOT TRUE THEN
      RAISE check_violation USING MESSAGE = 'type must be 1 to 255 bytes';
    ELSIF octet_length(NEW.key) > 255 THEN
      RAISE check_violation USING MESSAGE = 'key must be at most 255 bytes';
    ELSIF NOT tstzrange '[0001-01-01Z,10000-01-01Z)'
              @> ALL (ARRAY[NEW.enqueued_at, NEW.occurred_at, NEW.not_before]) THEN
      RAISE check_violation USING MESSAGE = 'times must lie in the years 1 to 9999';
    END IF;

    IF (octet_length(NEW.payload) <= 16777216 AND NEW.payload_bytes IS NULL) IS NOT TRUE THEN
      IF (NEW.payload IS NULL) = (NEW.payload_bytes IS NULL) THEN
        RAISE check_violation USING MESSAGE = 'exactly one of payload and payload_bytes must be set';
      ELSIF (octet_length(NEW.payload_bytes) <= 16777216) IS NOT TRUE THEN
        RAISE check_violation USING MESSAGE = 'the payload must be at most 16777216 bytes';
      END IF;
      NEW.content_type := coalesce(NEW.content_type, 'application/octet-stream');
    END IF;

    IF NEW.content_type IS NULL THEN
      NEW.content_type := 'application/json';
    ELSIF octet_length(NEW.content_type) > 255 THEN
      RAISE check_violation USING MESSAGE = 'content_type must be at most 255 bytes';
    END IF;

    -- It is how bytea is cast to text, and could also be text, so neither is guessed.
    IF NEW.payload LIKE E'\\\\%' OR NEW.key LIKE E'\\\\%' OR NEW.type LIKE E'\\\\%'
       OR NEW.content_type LIKE E'\\\\%' OR current_setting('bytea_output') <> 'hex' THEN
      IF postrider.is_cast_bytea(NEW.payload, NEW.key, NEW.type, NEW.content_type) THEN
        RAISE check_violation USING MESSAGE =
          'payload, key, type and content_type take text, and one was given bytes (or text that '
          'reads as their escaped form). Decode them first, or put the payload in payload_bytes';
      END IF;
    END IF;

    IF (NEW.schema_version >= 1) IS NOT TRUE
       OR NEW.id IS NULL OR NEW.enqueued_at IS NULL OR NEW.occurred_at IS NULL THEN
      IF NEW.schema_version < 1 THEN
        RAISE check_violation USING MESSAGE = 'schema_version must be at least 1';
      END IF;
      -- Some ORMs send NULL for what the application left out.
      NEW.id := coalesce(NEW.id, postrider.new_id());
      NEW.enqueued_at := coalesce(NEW.enqueued_at, clock_timestamp());
      NEW.occurred_at := coalesce(NEW.occurred_at, NEW.enqueued_at);
      NEW.schema_version := coalesce(NEW.schema_version, 1);
    END IF;
  END;

  IF NEW.headers IS NOT NULL THEN NEW.headers := postrider.checked_headers(NEW.headers); END IF;
  IF coalesce(NEW.traceparent, NEW.tracestate) IS NOT NULL THEN
    IF octet_length(NEW.traceparent) > 512 THEN NEW.traceparent := NULL; END IF;
    IF octet_length(NEW.tracestate) > 512 THEN NEW.tracestate := NULL; END IF;
  END IF;
  IF NOT postrider.is_utf8() THEN
    -- Fails now for text that a relay could not read later.
    PERFORM convert_to(concat_ws(' ', NEW.type, NEW.key, NEW.content_type, NEW.headers,
                                 NEW.traceparent, NEW.tracestate, NEW.payload), 'UTF8');
  END IF;
  RETURN NEW;
END $$;
