-- The start of each statement on the dead letters that a Filter chooses.
WITH matching AS (
  SELECT * FROM (
    SELECT destination, name, NULL AS consumer, seq, p.id, type, ${parts/own_key} AS `key`,
      attempts, last_error, changed_at AS died_at, ${parts/endpoint} AS endpoint
    FROM postrider_destinations AS d
    STRAIGHT_JOIN postrider_parked AS p FORCE INDEX (postrider_parked_states, postrider_parked_ids)
    WHERE source = $1 AND name = coalesce($2, name) AND state = 'dead'
      -- Where ids lead to their index, the other must be of no use.
      AND concat(destination) = d.id AND (destination = d.id OR $10 IS NOT NULL OR ($9 IS NOT NULL AND $1 = ''))
      AND ($10 IS NULL OR p.id = $10) AND ${parts/may_have_chosen_id}
    UNION ALL
    SELECT NULL, NULL, consumer, NULL, message_id, type, `key`, attempts, last_error, died_at, NULL
    FROM ${parts/consumers_dead} AND $1 = '' AND $2 IS NULL) AS letters
  WHERE ($3 IS NULL OR $3 = CASE WHEN $2 IS NULL THEN consumer ELSE endpoint END) AND ${parts/has_chosen_type} AND ($5 IS NULL OR `key` = $5)
    AND ($6 IS NULL OR instr(coalesce(last_error, ''), $6) > 0)
    AND ($7 IS NULL OR died_at >= $7) AND ($8 IS NULL OR died_at < $8)
    AND ${parts/has_chosen_id}
    AND ($10 IS NULL OR id = $10) AND ($11 IS NULL OR seq = $11)
    AND ($12 IS NULL OR type = $12) AND ($13 IS NULL OR coalesce(last_error, '') = $13))
