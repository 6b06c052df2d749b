-- Empties a test database, by the rule that PostgreSQL's routines_resetting gives. Here the mark is a
-- row of the audit record.
CREATE PROCEDURE postrider_reset_for_tests()
SQL SECURITY INVOKER COMMENT '{seal}' BEGIN
  DECLARE is_own_transaction BOOLEAN DEFAULT 0;
  DECLARE no_such_savepoint CONDITION FOR 1305;
  IF lower(DATABASE()) NOT REGEXP '(^|[^a-z])(test|tests|testing|testdb)([^a-z]|$)' THEN
    SIGNAL SQLSTATE 'PR001' SET MESSAGE_TEXT =
      'this is not a test database: its name lacks the word ''test''. Nothing was deleted';
  END IF;
  IF NOT EXISTS (SELECT 1 FROM postrider_audit WHERE action = 'reset for tests' AND subject = DATABASE())
    AND (EXISTS (SELECT 1 FROM postrider_messages) OR EXISTS (SELECT 1 FROM postrider_parked)
    OR EXISTS (SELECT 1 FROM postrider_inbox) OR EXISTS (SELECT 1 FROM postrider_inbox_waiting)
    OR EXISTS (SELECT 1 FROM postrider_inbox_dead) OR EXISTS (SELECT 1 FROM postrider_sagas)
    OR EXISTS (SELECT 1 FROM postrider_retention WHERE pruned_through > 0)) THEN
    SIGNAL SQLSTATE 'PR001' SET MESSAGE_TEXT =
      'this is not a test database: it had messages before its first reset. If it is for tests, create it anew and reset it first';
  END IF;
  -- A savepoint lasts only in a transaction, and the caller's must not be committed.
  BEGIN
    DECLARE EXIT HANDLER FOR no_such_savepoint SET is_own_transaction = 1;
    SAVEPOINT postrider_resetting;
    RELEASE SAVEPOINT postrider_resetting;
  END;
  BEGIN
    DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN IF is_own_transaction THEN ROLLBACK; END IF; RESIGNAL; END;
    IF is_own_transaction THEN START TRANSACTION; END IF;
    -- Both turns of turns.hpp, in their order.
    UPDATE postrider_log SET only_row = 1 WHERE only_row = 1;
    UPDATE postrider_retention SET only_row = 1 WHERE only_row = 1;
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
    INSERT INTO postrider_audit (actor, action, subject, count) VALUES ('tests', 'reset for tests', DATABASE(), 0);
    ${parts/restore_own_rows}
    IF is_own_transaction THEN COMMIT AND NO CHAIN NO RELEASE; END IF;
  END;
END
