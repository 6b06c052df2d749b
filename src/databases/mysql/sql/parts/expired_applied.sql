FROM postrider_inbox_dead
WHERE (SELECT min(claimed_at) FROM postrider_inbox) < $1
  AND (${parts/claims_of_letter} AND claimed_at < $1) IS NOT NULL
  AND NOT ${parts/holds_its_key} LIMIT $2
