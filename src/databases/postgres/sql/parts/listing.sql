-- Ends a listing of parked rows, from the query `listed`. That has each row's address, its turn, and
-- whether it is offered or only shows what comes next. The joins can only be loops, which keep the
-- order. octet_length reads no toasted value.
-- A replayed row that has a key and is in no line passes for a delayed one.
SELECT p.seq, CASE WHEN p.key IS NOT NULL AND p.place IS NULL THEN 'delayed' ELSE p.state END,
       p.attempts, p.unanswered, p.size, p.turn, statement_timestamp(),
       p.key IS NOT NULL AND p.place IS NULL
         AND (SELECT true FROM postrider.line_head($1, p.key)) IS NOT NULL,
       NULL, NULL, message.*
FROM (SELECT stored.*, turn,
             is_offered AND count(*) FILTER (WHERE is_offered) OVER so_far <= $7
               AND sum(size) FILTER (WHERE is_offered) OVER so_far <= $8 AS has_room
      FROM listed LEFT JOIN LATERAL (
        SELECT *, coalesce(octet_length(payload), octet_length(payload_bytes)) AS size
        FROM postrider.parked WHERE ctid = address OFFSET 0) AS stored ON true
      WINDOW so_far AS (ROWS UNBOUNDED PRECEDING)) p
LEFT JOIN LATERAL (SELECT ${parts/parked_message} WHERE has_room OFFSET 0) AS message ON true
WHERE postrider.may_read($1, $2, $3)
