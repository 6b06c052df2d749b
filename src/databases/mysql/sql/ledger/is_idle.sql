SELECT 1 FROM postrider_destinations
WHERE id = $1 AND (paused OR (
  NOT EXISTS (
    -- The list gets a range for each lane, where a join would walk past all rows that are never due.
    SELECT 1 FROM postrider_parked FORCE INDEX (postrider_parked_due)
    WHERE destination = $1 AND lane IN (${parts/all_lanes}) ${parts/beyond_the_index}
      -- By the clock: a checkpoint that commits before the snapshot makes a row due later than the statement's start.
      AND due_at <= CAST(DATE_FORMAT(SYSDATE(6), ${parts/as_stored_time}) AS BINARY)
      -- Only a constant ends the ranges.
      AND due_at <= CAST(DATE_FORMAT(UTC_TIMESTAMP(6) + INTERVAL 1 MINUTE, ${parts/as_stored_time}) AS BINARY))
  AND NOT EXISTS (
    -- The last entry tells, since those without a route come first. With a state as text, MariaDB sorts.
    SELECT 1 FROM postrider_positions AS l WHERE l.destination = $1 AND (
      SELECT p.route FROM postrider_parked AS p FORCE INDEX (postrider_parked_backlogs)
      WHERE p.destination = $1 AND p.lane = l.lane AND p.state = _binary'retrying'
      ORDER BY p.destination DESC, p.lane DESC, p.state DESC, p.route DESC LIMIT 1) IS NOT NULL)
  AND NOT EXISTS (SELECT 1 ${parts/unread})))
