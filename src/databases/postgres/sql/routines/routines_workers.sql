-- The functions that workers call.

CREATE OR REPLACE FUNCTION postrider.carry_trace(traceparent text, tracestate text)
RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  PERFORM set_config('postrider.tracestate', coalesce(tracestate, ''), true);
  RETURN set_config('postrider.traceparent', traceparent, true);
END $$;

-- Whether a statement does nothing but hand out messages, so that their handler is yet to run.
CREATE OR REPLACE FUNCTION postrider.only_takes(statement text) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
  SELECT statement ~* E'^\\s*select[^;(]*[^a-z0-9_]take\\s*[(][^;]*;*\\s*$'
$$;

-- SQL cannot ask whether BEGIN was run, but a commit shows which statement caused it. A driver's
-- autocommit has none, or still has the take.
CREATE OR REPLACE FUNCTION postrider.refuse_autocommit() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF current_setting('postrider.has_taken', true) = 'on'
    AND postrider.only_takes(current_query()) IS NOT FALSE
  THEN
    RAISE no_active_sql_transaction USING MESSAGE =
      'take needs a transaction, or the message would count as applied before it is handled. '
      'Run BEGIN first, or turn autocommit off. The message is still in the inbox';
  END IF;
  RETURN NULL;
END $$;

CREATE OR REPLACE FUNCTION postrider.take(consumer text, batch bigint DEFAULT 1)
RETURNS TABLE (
  id text, type text, key text, payload text, headers json, attempts integer, payload_bytes bytea,
  schema_version integer, content_type text, occurred_at timestamptz, traceparent text, tracestate text)
LANGUAGE plpgsql ${parts/without_statistics} AS $$
#variable_conflict use_column
DECLARE
  the_consumer constant text := consumer;
  chosen record;
  watched text;
BEGIN
  IF (the_consumer <> '' AND batch >= 1) IS NOT TRUE THEN
    RAISE invalid_parameter_value USING MESSAGE = 'take needs a consumer''s name, and a batch of at least 1';
  END IF;
  -- A rollback would be charged to the first message, whichever had failed.
  IF current_setting('postrider.has_taken', true) = 'on' THEN
    RAISE invalid_transaction_state USING MESSAGE =
      'this transaction has taken a message. End it first, or take several at once as a batch';
  END IF;
  LOOP
    chosen := postrider.inbox_choose(the_consumer, batch);
    EXIT WHEN (chosen.places <> '{}') IS NOT TRUE;
    IF postrider.only_takes(current_query()) THEN
      watched := set_config('postrider.watched_place', chosen.places[1]::text, true);
    END IF;
    RETURN QUERY
    WITH removed AS (DELETE FROM postrider.inbox_waiting WHERE place = ANY (chosen.places) RETURNING *),
    -- The next row keeps its turn among all rows, but not before where this worker will look.
    woken AS (
      UPDATE postrider.inbox_waiting
      SET (due_at, behind) = (greatest(received_at, (SELECT min(due_at) FROM removed)), NULL)
      WHERE place = ANY (ARRAY(SELECT next FROM removed, postrider.inbox_after(the_consumer, key, place, 1) next))),
    claimed AS (
      INSERT INTO postrider.inbox (consumer, message_id)
      SELECT postrider.inbox_key(the_consumer), postrider.inbox_key(message_id) FROM removed
      ON CONFLICT DO NOTHING RETURNING message_id)
    SELECT message_id, type, key, payload, coalesce(headers, '{}'), attempts + coalesce(chosen.rollbacks, 0),
      payload_bytes, schema_version, content_type, occurred_at,
      -- For the messages that the handler enqueues. A batch has no one trace.
      CASE WHEN traceparent IS NOT NULL AND cardinality(chosen.places) = 1
           THEN postrider.carry_trace(traceparent, tracestate) ELSE traceparent END,
      tracestate
    FROM removed WHERE (postrider.inbox_key(message_id) IN (TABLE claimed)) IS TRUE;
    IF FOUND THEN
      PERFORM set_config('postrider.has_taken', 'on', true);
      EXIT;
    END IF;
  END LOOP;
END $$;

-- It gives up its snapshot and its pooled connection after the timeout, so keep that short.
CREATE OR REPLACE FUNCTION postrider.wait(consumer text, timeout interval DEFAULT '2 s')
RETURNS boolean LANGUAGE plpgsql ${parts/without_statistics} AS $$
DECLARE
  deadline constant timestamptz := clock_timestamp() + timeout;
  front record;
BEGIN
  LOOP
    front := postrider.inbox_front(consumer);
    IF front.hold = 'free' THEN RETURN true; END IF;
    IF (clock_timestamp() < deadline) IS NOT TRUE THEN RETURN front.hold IS NOT NULL; END IF;
    PERFORM pg_sleep(0.025);
    -- A sweep must commit soon, and a stricter isolation level would never see a new row.
    IF current_setting('transaction_isolation') NOT LIKE 'read%' THEN
      PERFORM pg_sleep(0.075);
      RETURN true;
    ELSIF front.hold = 'rolled back' THEN
      PERFORM postrider.inbox_sweep(consumer);
      RETURN true;
    END IF;
  END LOOP;
END $$;

CREATE OR REPLACE FUNCTION postrider.fail(consumer text, id text, reason text, give_up boolean DEFAULT false)
RETURNS text LANGUAGE sql AS $$
  SELECT state FROM postrider.inbox_fail(consumer, id, CASE WHEN give_up THEN 'hopeless' ELSE 'failed' END,
                                         coalesce(left(reason, 4000), 'its worker gave no reason'), NULL)
$$;
