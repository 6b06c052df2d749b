-- A right to read single columns does not cover ctid, and a child's rows have ctids of their own.
SELECT 1 FROM pg_class
WHERE oid = to_regclass($1) AND relkind = 'r' AND NOT (relhasrules OR relhassubclass)
  AND has_table_privilege(oid, 'SELECT')
