-- Emptying the tables, which only a test database allows.
--
-- One mistake must not make production such a database. So it needs both a name that says so, and a
-- mark that is given only while it has never held a message. The mark is a trigger, which outlasts
-- every row. It has the database's name for its argument, so that it means nothing in a copy.

CREATE OR REPLACE FUNCTION postrider.is_test_database() RETURNS boolean LANGUAGE sql STABLE AS $$
  SELECT EXISTS (
    SELECT FROM pg_catalog.pg_trigger
    WHERE tgrelid = 'postrider.messages'::regclass AND tgname = 'mend_after_truncate'
      AND tgargs = convert_to(current_database(), getdatabaseencoding()) || decode('00', 'hex'))
$$;

CREATE OR REPLACE FUNCTION postrider.refuse_truncate() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF postrider.is_test_database() THEN RETURN NULL; END IF;
  RAISE SQLSTATE 'PR001' USING MESSAGE = format(
    'TRUNCATE of postrider.%s is refused, because it could lose messages that are not delivered '
    'yet. To allow it in a test database, run this before the first test: '
    'SELECT postrider.reset_for_tests()', TG_TABLE_NAME);
END $$;

-- Relays forget what they have in memory. Numbers go on from where they were, even after a RESTART.
CREATE OR REPLACE FUNCTION postrider.start_afresh() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM postrider.revoke_leases(id) FROM postrider.destinations;
  ${parts/record_versions}
  ${parts/restore_own_rows}
END $$;

CREATE OR REPLACE FUNCTION postrider.mend_after_truncate() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM postrider.start_afresh();
  RETURN NULL;
END $$;

CREATE OR REPLACE FUNCTION postrider.mark_test_database() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  marked text;
BEGIN
  IF current_database() COLLATE "C" !~* '(^|[^a-z])(test|tests|testing|testdb)([^a-z]|$)' THEN
    RAISE SQLSTATE 'PR001' USING MESSAGE =
      'this is not a test database: its name lacks the word "test". Nothing was deleted';
  END IF;
  IF EXISTS (SELECT FROM postrider.messages) OR EXISTS (SELECT FROM postrider.parked)
     OR EXISTS (SELECT FROM postrider.inbox) OR EXISTS (SELECT FROM postrider.inbox_waiting)
     OR EXISTS (SELECT FROM postrider.inbox_dead) OR EXISTS (SELECT FROM postrider.sagas)
     OR EXISTS (SELECT FROM postrider.retention WHERE pruned_through > 0) THEN
    RAISE SQLSTATE 'PR001' USING MESSAGE =
      'this is not a test database: it had messages before its first reset. Nothing was deleted. '
      'If it is for tests, create it anew, and reset it before the first test';
  END IF;
  FOREACH marked IN ARRAY ARRAY['messages', 'migrations', 'retention'] LOOP
    EXECUTE format(
      'CREATE OR REPLACE TRIGGER mend_after_truncate AFTER TRUNCATE ON postrider.%1$I '
      'EXECUTE FUNCTION postrider.mend_after_truncate(%2$L); '
      'ALTER TABLE postrider.%1$I ENABLE ALWAYS TRIGGER mend_after_truncate', marked, current_database());
  END LOOP;
END $$;

-- Destinations and settings stay, so that a relay can go on running.
CREATE OR REPLACE FUNCTION postrider.reset_for_tests() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF NOT postrider.is_test_database() THEN PERFORM postrider.mark_test_database(); END IF;
  PERFORM postrider.take_turn();
  PERFORM postrider.start_afresh();
  DELETE FROM postrider.messages;
  DELETE FROM postrider.parked;
  DELETE FROM postrider.attempts;
  DELETE FROM postrider.unparkings;
  DELETE FROM postrider.dropped;
  DELETE FROM postrider.sick_routes;
  DELETE FROM postrider.endpoints;
  DELETE FROM postrider.inbox;
  DELETE FROM postrider.inbox_waiting;
  DELETE FROM postrider.inbox_dead;
  DELETE FROM postrider.sagas;
  DELETE FROM postrider.audit;
END $$;
