-- The code fills in what to add, which rows, and how many those are. Without the limit, the server
-- would go on to lock the next row, which an application may not have committed.
-- No check concerns seq, and yet MariaDB would repeat them all.
/*M! SET STATEMENT check_constraint_checks = 0 FOR */
UPDATE postrider_messages FORCE INDEX (PRIMARY) SET seq = inserted + {0} WHERE {1} LIMIT {2}
