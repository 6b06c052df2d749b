-- For the last condition, see parts/beyond_the_index.sql.
SELECT min(seq) FROM ${parts/log_by_seq}
WHERE seq <> 0 AND seq <= (SELECT pruned_through FROM postrider_retention) AND type IS NOT NULL
