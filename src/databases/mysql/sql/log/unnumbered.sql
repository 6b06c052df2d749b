-- It takes no lock, and so waits for no application. The code fills in which rows, and how many.
-- Each part reads only the index, and follows it, where an OR would sort all that wait.
(SELECT inserted FROM ${parts/log_by_seq} WHERE seq IS NULL AND ({0}) ORDER BY inserted LIMIT {1})
UNION ALL
(SELECT inserted FROM ${parts/log_by_seq} WHERE seq = 0 AND ({0}) ORDER BY inserted LIMIT {1})
