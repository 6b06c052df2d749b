-- The functions that applications call, and the inbox.

-- A literal or a parameter without a type chooses text, which keeps its bytes.
CREATE OR REPLACE FUNCTION postrider.enqueue(type text, payload text, ${parts/enqueue_head}
  INSERT INTO postrider.messages (payload, ${parts/enqueue_tail}

CREATE OR REPLACE FUNCTION postrider.enqueue(type text, payload json, ${parts/enqueue_head}
  INSERT INTO postrider.messages (payload, ${parts/enqueue_tail}

CREATE OR REPLACE FUNCTION postrider.enqueue(type text, payload jsonb, ${parts/enqueue_head}
  INSERT INTO postrider.messages (payload, ${parts/enqueue_tail}

CREATE OR REPLACE FUNCTION postrider.enqueue(type text, payload bytea, ${parts/enqueue_head}
  INSERT INTO postrider.messages (payload_bytes, ${parts/enqueue_tail}

CREATE OR REPLACE FUNCTION postrider.enqueue_bytes(type text, payload bytea, ${parts/enqueue_head}
  INSERT INTO postrider.messages (payload_bytes, ${parts/enqueue_tail}

-- A consumer acknowledges a message once this transaction commits, so no crash may undo that.
CREATE OR REPLACE FUNCTION postrider.commit_durably() RETURNS void LANGUAGE sql AS $$
  SELECT set_config('synchronous_commit', 'local', true)
  WHERE current_setting('synchronous_commit') = 'off'
$$;

CREATE OR REPLACE FUNCTION postrider.inbox_claim(consumer text, message_id text)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  IF current_setting('synchronous_commit') = 'off' THEN PERFORM postrider.commit_durably(); END IF;
  INSERT INTO postrider.inbox (consumer, message_id)
  VALUES (postrider.inbox_key(consumer), postrider.inbox_key(message_id)) ON CONFLICT DO NOTHING;
  RETURN FOUND;
END $$;

CREATE OR REPLACE FUNCTION postrider.inbox_claim(consumer text, message_id uuid)
RETURNS boolean LANGUAGE sql AS $$ SELECT postrider.inbox_claim(consumer, message_id::text) $$;
