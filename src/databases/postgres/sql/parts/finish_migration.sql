      -- What a dump of the schema alone leaves out.
      IF changes_tables THEN
        INSERT INTO postrider.migrations (version, usable_from) VALUES (1, 1), (2, 2)
        ON CONFLICT DO NOTHING;
        GRANT SELECT ON SEQUENCE postrider.closed_through, postrider.messages_seq_seq TO PUBLIC;
        PERFORM postrider.share_tallies();
      END IF;
      IF NOT EXISTS (SELECT FROM postrider.retention) THEN
        INSERT INTO postrider.retention DEFAULT VALUES;
      END IF;
      PERFORM setval('postrider.closed_through', last_value) FROM postrider.closed_through
      WHERE NOT is_called;
      IF postrider.sequences_need_repair() THEN PERFORM postrider.repair_sequence(); END IF;

      -- Replacing a trigger would make writers wait.
      DECLARE
        missing record;
      BEGIN
        FOR missing IN
          SELECT * FROM (VALUES
            ('postrider.messages', 'check_message', 'BEFORE INSERT OR UPDATE', 'ROW', 'ALWAYS'),
            ('postrider.messages', 'refuse_truncate', 'BEFORE TRUNCATE', 'STATEMENT', 'ALWAYS'),
            ('postrider.parked', 'refuse_truncate', 'BEFORE TRUNCATE', 'STATEMENT', 'ALWAYS'),
            ('postrider.sagas', 'forget_history', 'AFTER DELETE', 'ROW', 'REPLICA')
          ) AS guards (guarded, name, events, unit, enabled)
          WHERE (changes_tables OR changes_routines)
            AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = guarded::regclass AND tgname = name)
        LOOP
          EXECUTE concat_ws(' ', 'CREATE TRIGGER', missing.name, missing.events, 'ON', missing.guarded,
                            'FOR EACH', missing.unit, 'EXECUTE FUNCTION postrider.' || missing.name,
                            '(); ALTER TABLE', missing.guarded, 'ENABLE', missing.enabled, 'TRIGGER',
                            missing.name);
        END LOOP;
      END;
      IF (changes_tables OR changes_routines) AND NOT EXISTS (
        SELECT FROM pg_trigger
        WHERE tgrelid = 'postrider.inbox_waiting'::regclass AND tgname = 'refuse_autocommit')
      THEN
        CREATE CONSTRAINT TRIGGER refuse_autocommit AFTER DELETE ON postrider.inbox_waiting
        INITIALLY DEFERRED FOR EACH ROW
        WHEN (OLD.place::text = current_setting('postrider.watched_place', true))
        EXECUTE FUNCTION postrider.refuse_autocommit();
      END IF;
