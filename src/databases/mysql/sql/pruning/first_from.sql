-- A parked row matters only if it comes before the log's first.
SELECT min(seq) INTO @postrider_first FROM ${parts/log_by_seq} WHERE seq >= $2;
SELECT CAST(coalesce(min(seq), @postrider_first) AS SIGNED) FROM postrider_parked FORCE INDEX (PRIMARY)
WHERE destination IN ($list1) AND seq BETWEEN $2 AND coalesce(@postrider_first, 9223372036854775807)
  ${parts/beyond_the_index}
