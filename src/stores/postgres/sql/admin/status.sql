SELECT d.name, u.pending, u.delayed + p.delayed, p.retrying, p.blocked, p.dead,
       floor(extract(epoch FROM clock_timestamp() - least(u.oldest, p.oldest)) * 1000)::bigint,
       d.paused,
       coalesce((SELECT outage FROM postrider.positions
                 WHERE destination = d.name AND outage IS NOT NULL
                 ORDER BY written_at DESC LIMIT 1),
                (SELECT last_error FROM postrider.parked
                 WHERE destination = d.name AND last_error IS NOT NULL
                 ORDER BY changed_at DESC, seq DESC LIMIT 1))
FROM postrider.destinations d,
     LATERAL (SELECT count(*) FILTER (WHERE NOT ahead) AS pending,
                     count(*) FILTER (WHERE ahead) AS delayed,
                     min(greatest(enqueued_at, not_before)) FILTER (WHERE NOT ahead) AS oldest
              FROM (SELECT *, (not_before > statement_timestamp()) IS TRUE AS ahead
                    FROM postrider.unread WHERE destination = d.name) AS unread) u,
     LATERAL (SELECT count(*) FILTER (WHERE state = 'delayed') AS delayed,
                     count(*) FILTER (WHERE state = 'retrying') AS retrying,
                     count(*) FILTER (WHERE state = 'blocked') AS blocked,
                     count(*) FILTER (WHERE state = 'dead') AS dead,
                     min(greatest(enqueued_at, not_before))
                       FILTER (WHERE state IN ('retrying', 'blocked')) AS oldest
              FROM postrider.parked WHERE destination = d.name) p
ORDER BY d.name
