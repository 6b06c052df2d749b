-- Pruning.

-- Does the foreign key's work where session_replication_role = replica turns that off.
CREATE OR REPLACE FUNCTION postrider.forget_history()
RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  DELETE FROM postrider.saga_history WHERE instance = OLD.instance AND saga = OLD.saga;
  RETURN NULL;
END $$;

-- Old pages go into the WAL whole when their rows are deleted, which is most of what pruning writes.
-- This lasts for the transaction. It does nothing where the role may not, or the server has no LZ4.
CREATE OR REPLACE FUNCTION postrider.compress_pages() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF current_setting('wal_compression') = 'off' THEN SET LOCAL wal_compression = lz4; END IF;
EXCEPTION WHEN insufficient_privilege OR invalid_parameter_value THEN
  NULL;
END $$;
