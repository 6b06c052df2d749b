-- Empties a test database, by the rule that PostgreSQL's routines_resetting gives. Here the mark is a
-- row of the audit record. The caller brings pragma_database_list, which a trigger may not always read.
DROP VIEW IF EXISTS postrider_reset_for_tests;
CREATE VIEW postrider_reset_for_tests AS SELECT NULL AS seq, NULL AS name, NULL AS file WHERE 0;
CREATE TRIGGER postrider_reset_main INSTEAD OF INSERT ON postrider_reset_for_tests
WHEN coalesce(NEW.name, 'main') = 'main'
BEGIN
  SELECT RAISE(ABORT, 'this is not a test database: its name lacks the word "test". Nothing was deleted')
  FROM (SELECT '/' || lower(replace(NEW.file, char(92), '/')) AS path)
  WHERE NEW.file IS NOT '' AND NOT EXISTS (
    SELECT 1 FROM (SELECT 'test' AS word UNION SELECT 'tests' UNION SELECT 'testing' UNION SELECT 'testdb')
    WHERE substr(path, length(rtrim(path, replace(path, '/', '')))) || '/' GLOB '*[^a-z]' || word || '[^a-z]*');
  SELECT RAISE(ABORT, 'this is not a test database: it had messages before its first reset. Nothing was deleted. If it is for tests, create it anew, and reset it before the first test')
  WHERE NOT EXISTS (SELECT 1 FROM postrider_audit WHERE action = 'reset for tests' AND subject = NEW.file)
    AND (EXISTS (SELECT 1 FROM postrider_messages) OR EXISTS (SELECT 1 FROM postrider_parked)
    OR EXISTS (SELECT 1 FROM postrider_inbox) OR EXISTS (SELECT 1 FROM postrider_inbox_waiting)
    OR EXISTS (SELECT 1 FROM postrider_inbox_dead) OR EXISTS (SELECT 1 FROM postrider_sagas)
    OR EXISTS (SELECT 1 FROM postrider_retention WHERE pruned_through > 0));
  DELETE FROM postrider_leases;
  DELETE FROM postrider_messages;
  DELETE FROM postrider_parked;
  DELETE FROM postrider_attempts;
  DELETE FROM postrider_unparkings;
  DELETE FROM postrider_dropped;
  DELETE FROM postrider_sick_routes;
  DELETE FROM postrider_endpoints;
  DELETE FROM postrider_inbox;
  DELETE FROM postrider_inbox_waiting;
  DELETE FROM postrider_inbox_dead;
  DELETE FROM postrider_sagas;
  DELETE FROM postrider_saga_history;
  DELETE FROM postrider_audit;
  DELETE FROM postrider_parked_digests;
  DELETE FROM postrider_parked_replays;
  INSERT INTO postrider_audit (actor, action, subject, count) VALUES ('tests', 'reset for tests', NEW.file, 0);
  ${parts/restore_own_rows}
END;
