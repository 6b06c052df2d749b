-- The code fills in which rows.
SELECT inserted, TIMESTAMPDIFF(MICROSECOND, UTC_TIMESTAMP(6), not_before) DIV 1000
FROM postrider_messages FORCE INDEX (PRIMARY)
WHERE ({0}) AND not_before > UTC_TIMESTAMP(6) ORDER BY inserted
