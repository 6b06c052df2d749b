-- What ALTER DATABASE and ALTER ROLE have stored, which only new sessions obey.
SELECT string_agg(concat_ws(' ', setdatabase, setrole, setting), ' ' ORDER BY setdatabase, setrole)
FROM pg_db_role_setting, unnest(setconfig) AS setting
WHERE setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
  AND starts_with(setting, 'default_transaction_read_only=')
