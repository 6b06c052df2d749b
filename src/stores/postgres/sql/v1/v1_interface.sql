-- Version 1: the functions that applications call, and the inbox.

-- enqueue for text, json and jsonb, and enqueue_bytes. A literal or a parameter without a type
-- chooses text, which keeps its bytes.
DO $make$
DECLARE
  form record;
BEGIN
  FOR form IN
    SELECT * FROM (VALUES ('enqueue', 'text', 'payload'), ('enqueue', 'json', 'payload'),
                          ('enqueue', 'jsonb', 'payload'),
                          ('enqueue_bytes', 'bytea', 'payload_bytes')
    ) AS forms (name, payload_type, payload_column)
  LOOP
    EXECUTE format($function$
CREATE FUNCTION postrider.%s(
    type text, payload %s,
    key text DEFAULT NULL, id uuid DEFAULT NULL, schema_version integer DEFAULT NULL,
    content_type text DEFAULT NULL, headers jsonb DEFAULT NULL, traceparent text DEFAULT NULL,
    tracestate text DEFAULT NULL, occurred_at timestamptz DEFAULT NULL,
    not_before timestamptz DEFAULT NULL)
RETURNS uuid LANGUAGE plpgsql AS $$
BEGIN
  id := coalesce(id, postrider.new_id());
  INSERT INTO postrider.messages (id, type, key, %s, schema_version, content_type, headers,
                                  traceparent, tracestate, occurred_at, not_before)
  VALUES (id, type, key, payload, coalesce(schema_version, 1), content_type, headers,
          traceparent, tracestate, coalesce(occurred_at, clock_timestamp()), not_before);
  RETURN id;
END $$
$function$, form.name, form.payload_type, form.payload_column);
  END LOOP;
END $make$;

CREATE TABLE postrider.inbox (
  consumer text COLLATE "C" NOT NULL,
  message_id text COLLATE "C" NOT NULL,
  claimed_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  PRIMARY KEY (message_id, consumer)
);
CREATE INDEX inbox_age ON postrider.inbox (claimed_at);

-- An index entry has a limit, so long text is kept as its hash. So is text that looks like one.
CREATE FUNCTION postrider.inbox_key(name text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  RETURN CASE WHEN octet_length(name) > 1024 OR name COLLATE "C" LIKE 'sha256:%'
              THEN 'sha256:' || encode(sha256(convert_to(name, 'UTF8')), 'hex') ELSE name END;
END $$;

CREATE FUNCTION postrider.inbox_claim(consumer text, message_id text)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO postrider.inbox (consumer, message_id)
  VALUES (postrider.inbox_key(consumer), postrider.inbox_key(message_id)) ON CONFLICT DO NOTHING;
  RETURN FOUND;
END $$;

CREATE FUNCTION postrider.inbox_claim(consumer text, message_id uuid)
RETURNS boolean LANGUAGE sql AS $$ SELECT postrider.inbox_claim(consumer, message_id::text) $$;

-- Messages that a consumer gave up on. They came from outside, so no limit applies to them.
CREATE TABLE postrider.inbox_dead (
  consumer text COLLATE "C" NOT NULL,
  message_id text COLLATE "C" NOT NULL,
  died_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  replayed_at timestamptz,  -- set while it waits for its consumer to take it again
  edited boolean NOT NULL DEFAULT false,
  occurred_at timestamptz NOT NULL,
  attempts integer NOT NULL,
  schema_version integer NOT NULL,
  last_error text NOT NULL,
  type text COLLATE "C" NOT NULL,
  key text COLLATE "C",
  content_type text NOT NULL,
  headers json,  -- jsonb cannot hold an escaped NUL
  traceparent text,
  tracestate text,
  payload text,
  payload_bytes bytea
);
CREATE UNIQUE INDEX inbox_dead_message
  ON postrider.inbox_dead (postrider.inbox_key(message_id), postrider.inbox_key(consumer));
CREATE INDEX inbox_dead_replayed ON postrider.inbox_dead (died_at) WHERE replayed_at IS NOT NULL;

