-- The application's own record. The ledger trusts these tables, and never reads the outbox.

-- A key's row. Its lock puts the transactions on that key in order, and `version` counts its
-- messages.
CREATE TABLE accounts (key integer PRIMARY KEY, version integer NOT NULL DEFAULT 0)
  WITH (fillfactor = 50);

CREATE TABLE committed (id uuid NOT NULL, key integer NOT NULL, version integer NOT NULL,
                        payload text NOT NULL);

-- No unique constraint, so that an effect applied twice shows as two rows.
CREATE TABLE effects (place bigint GENERATED ALWAYS AS IDENTITY, message text NOT NULL);

-- Enqueues `copies` messages for each of `keys`, whose rows the caller has locked. The header
-- `queue` routes all messages of a key to one of `queues` queues.
CREATE FUNCTION change_accounts(keys integer[], copies integer, queues integer)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  WITH changed AS (
    UPDATE accounts SET version = version + copies WHERE key = ANY (keys) RETURNING key, version
  ), recorded AS (
    INSERT INTO committed
    SELECT gen_random_uuid(), key, step, '{"version":  ' || step || '}'
    FROM changed, generate_series(version - copies + 1, version) AS step
    RETURNING *
  )
  INSERT INTO postrider.messages (id, type, key, payload, headers)
  SELECT id, 'Changed', key, payload, jsonb_build_object('queue', mod(key, queues)::text)
  FROM recorded ORDER BY version;
END $$;
