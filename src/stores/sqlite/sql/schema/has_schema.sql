SELECT 1 FROM main.sqlite_master WHERE name = 'postrider_migrations'
