-- No pooler carries a doorbell, so its session can keep settings and a plan. While it waits for a
-- lock, it hears no ring.
SET search_path = pg_catalog;
SET default_transaction_isolation = 'read committed';
SET synchronous_commit = off;
SET lock_timeout = '50ms';
SET row_security = off;
SET jit = off;
SET plan_cache_mode = force_generic_plan;
SET enable_seqscan = off;
SET enable_bitmapscan = off;
