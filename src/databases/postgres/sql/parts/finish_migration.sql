      -- What a dump of the schema alone leaves out.
      IF changes_tables THEN
        ${parts/record_versions}
        GRANT SELECT ON SEQUENCE postrider.closed_through, postrider.messages_seq_seq TO PUBLIC;
        PERFORM postrider.share_tallies();
      END IF;
      ${parts/restore_own_rows}

      -- Replacing a trigger would make writers wait.
      DECLARE
        missing record;
      BEGIN
        FOR missing IN
          SELECT * FROM (VALUES
            ('postrider.messages', 'check_message', 'BEFORE INSERT OR UPDATE', 'ROW', 'ALWAYS'),
            ('postrider.sagas', 'forget_history', 'AFTER DELETE', 'ROW', 'REPLICA')
            UNION ALL
            SELECT 'postrider.' || guarded, 'refuse_truncate', 'BEFORE TRUNCATE', 'STATEMENT', 'ALWAYS'
            FROM unnest(ARRAY['messages', 'parked', 'destinations', 'checkpoints', 'gap_pages', 'slots',
                              'inbox_waiting', 'inbox_dead', 'sagas']) AS guarded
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
