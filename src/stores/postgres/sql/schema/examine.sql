SELECT current_setting('server_version'), current_user, pg_is_in_recovery(),
       has_table_privilege('postrider.messages', 'DELETE')
         AND has_table_privilege('postrider.leases', 'UPDATE'),
       has_table_privilege('postrider.destinations', 'DELETE'),
       current_setting('fsync')::boolean AND current_setting('full_page_writes')::boolean,
       current_setting('synchronous_commit') <> 'off',
       current_setting('synchronous_standby_names') = ''
         AND EXISTS (SELECT FROM pg_stat_replication),
       current_setting('autovacuum')::boolean, pg_backend_pid()
