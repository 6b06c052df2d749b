-- For the second condition, see parts/beyond_the_index.sql.
FROM postrider_sagas WHERE ended_at < $1 AND status IS NOT NULL ORDER BY ended_at LIMIT $2
