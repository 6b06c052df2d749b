SELECT extract(epoch FROM pg_postmaster_start_time()),
       current_setting('max_connections')::integer
         - current_setting('superuser_reserved_connections')::integer,
       (SELECT count(*) FROM pg_stat_get_backend_idset() AS id
        WHERE pg_stat_get_backend_dbid(id) <> 0),
       pg_is_in_recovery(), current_setting('transaction_read_only')::boolean,
       (${parts/stored_read_only}),
       coalesce(quota.holder, ''), coalesce(quota.most, 0)
FROM (SELECT) AS always
LEFT JOIN (
  SELECT holder, most
  FROM pg_roles AS r, pg_database AS d,
       LATERAL (VALUES ('role ' || r.oid, rolconnlimit),
                       ('database ' || d.oid, datconnlimit)) AS limits (holder, most)
  WHERE rolname = session_user AND datname = current_database() AND most > 0 AND NOT rolsuper
  ORDER BY most, holder DESC LIMIT 1) AS quota ON true
