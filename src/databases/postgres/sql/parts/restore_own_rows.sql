IF NOT EXISTS (SELECT FROM postrider.retention) THEN
  INSERT INTO postrider.retention DEFAULT VALUES;
END IF;
PERFORM setval('postrider.closed_through', last_value) FROM postrider.closed_through WHERE NOT is_called;
IF postrider.sequences_need_repair() THEN PERFORM postrider.repair_sequence(); END IF;
