SELECT name, scheme, lanes, to_json(coalesce(nullif(types, '{}'), '{*}')), paused,
       p.delivered, p.delivered_at,
       coalesce(p.outage, (
         SELECT last_error FROM unnest(ARRAY['retrying', 'dead']) AS wanted,
           LATERAL (SELECT last_error, changed_at, seq FROM postrider.newest_parked(wanted, d.name)
                    LIMIT 1000) AS newest
         WHERE last_error IS NOT NULL ORDER BY changed_at DESC, seq DESC LIMIT 1)),
       postrider.passed_by(name)
FROM postrider.destinations d,
     LATERAL (SELECT sum(delivered) AS delivered, max(delivered_at) AS delivered_at,
                     (array_agg(outage ORDER BY written_at DESC)
                        FILTER (WHERE outage IS NOT NULL))[1] AS outage
              FROM postrider.positions WHERE destination = d.name) p
ORDER BY name
