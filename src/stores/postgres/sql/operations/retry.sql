-- After matching_messages. Parameter 9 is the actor, or NULL for a dry run, and 10 the subject.
SELECT postrider.record_act('retry', $9, $10, coalesce(sum(count), 0)::bigint) FROM (
  SELECT CASE WHEN $9::text IS NULL THEN count(*)
              ELSE postrider.retry(destination, array_agg(seq)) END AS count
  FROM matching WHERE state = 'retrying' GROUP BY destination) AS counts
