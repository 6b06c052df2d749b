UPDATE postrider_parked SET due_at = min(due_at, postrider_now(0))
WHERE destination = $1 AND seq = $2
