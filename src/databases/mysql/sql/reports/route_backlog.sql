SELECT
  (SELECT count(*) FROM (
     SELECT 1 FROM postrider_parked AS head FORCE INDEX (postrider_parked_backlogs)
     LEFT JOIN postrider_parked AS in_line FORCE INDEX (postrider_parked_keys)
       ON in_line.destination = $1 AND in_line.`key` = head.`key`
       AND in_line.aside_route <=> NULL AND in_line.place IS NOT NULL
     WHERE head.destination = $1 AND head.lane IN ($list3) AND head.state = 'retrying' AND head.route = $2
     LIMIT $4) AS waiting),
  (SELECT count(*) FROM (
     SELECT 1 FROM postrider_parked FORCE INDEX (postrider_parked_backlogs)
     WHERE destination = $1 AND lane IN ($list3) AND state = 'delayed' AND route = $2
       ${parts/beyond_the_index}
     LIMIT $4) AS aside)
