-- A delayed message begins to age when it comes due.
SELECT count(*) FILTER (WHERE NOT ahead),
       min(max(enqueued_at, coalesce(not_before, ''))) FILTER (WHERE NOT ahead),
       count(*) FILTER (WHERE ahead)
FROM (SELECT *, (not_before > $2) IS TRUE AS ahead FROM uncovered)
