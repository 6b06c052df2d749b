-- Version 1: how long things are kept, and the pruning of the log.

CREATE TABLE postrider.retention (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  messages_ms bigint NOT NULL DEFAULT 7 * 86400000::bigint,
  inbox_ms bigint,
  audit_ms bigint NOT NULL DEFAULT 365 * 86400000::bigint,
  archived boolean NOT NULL DEFAULT false,
  pruned_through bigint NOT NULL DEFAULT 0
);
INSERT INTO postrider.retention DEFAULT VALUES;

-- The client chose these rows earlier, and may have archived them. So it is all of them or none.
CREATE FUNCTION postrider.prune_log(after bigint, through bigint, expected bigint)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  PERFORM postrider.take_turn();
  PERFORM postrider.check_definitions();
  IF (after = (SELECT pruned_through FROM postrider.retention)
      AND through <= postrider.passed_by(NULL)
      AND expected = (SELECT count(*) FROM postrider.messages WHERE seq > after AND seq <= through)
     ) IS NOT TRUE THEN
    RETURN false;
  END IF;
  DELETE FROM postrider.messages WHERE seq > after AND seq <= through;
  UPDATE postrider.retention SET pruned_through = through;
  PERFORM postrider.close_through(through);
  RETURN true;
END $$;
