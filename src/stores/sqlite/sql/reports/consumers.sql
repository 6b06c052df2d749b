SELECT consumer, count(*) - count(replayed_at), count(replayed_at)
FROM postrider_inbox_dead GROUP BY consumer ORDER BY consumer
