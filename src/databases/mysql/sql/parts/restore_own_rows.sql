INSERT IGNORE INTO postrider_retention (only_row) VALUES (1);
INSERT IGNORE INTO postrider_log VALUES (1, 0);
UPDATE postrider_log SET last_seq = greatest(
  (SELECT coalesce(max(seq), 0) FROM postrider_messages),
  (SELECT pruned_through FROM postrider_retention),
  (SELECT coalesce(max(last_seq), 0) FROM postrider_key_index),
  (SELECT coalesce(max(high), 0) FROM postrider_positions WHERE destination IN (SELECT id FROM postrider_destinations WHERE source = '')))
WHERE only_row = 1 AND last_seq = 0;
INSERT IGNORE INTO postrider_migrations (version, usable_from) VALUES (1, 1), (2, 2);
