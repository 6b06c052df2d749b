INSERT OR IGNORE INTO postrider_retention (only_row) VALUES (1);
INSERT INTO postrider_log SELECT 0 WHERE NOT EXISTS (SELECT 1 FROM postrider_log);
INSERT INTO sqlite_sequence SELECT 'postrider_messages', 0
WHERE NOT EXISTS (SELECT 1 FROM sqlite_sequence WHERE name = 'postrider_messages');
UPDATE postrider_log SET last_seq = max(
  last_seq, (SELECT coalesce(max(seq), 0) FROM postrider_messages),
  (SELECT pruned_through FROM postrider_retention),
  (SELECT coalesce(max(last_seq), 0) FROM postrider_key_index),
  (SELECT coalesce(max(high), 0) FROM postrider_positions
   WHERE destination IN (SELECT id FROM postrider_destination_records WHERE source = '')),
  (SELECT seq FROM sqlite_sequence WHERE name = 'postrider_messages'));
UPDATE sqlite_sequence SET seq = (SELECT last_seq FROM postrider_log)
WHERE name = 'postrider_messages';
INSERT OR IGNORE INTO postrider_migrations (version, usable_from) VALUES (1, 1), (2, 2);
