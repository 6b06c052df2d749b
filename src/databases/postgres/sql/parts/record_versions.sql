INSERT INTO postrider.migrations (version, usable_from) VALUES (1, 1), (2, 2) ON CONFLICT DO NOTHING;
