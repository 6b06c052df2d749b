SELECT name, paused, coalesce(
  (SELECT outage FROM postrider_positions WHERE destination = name AND outage IS NOT NULL
   ORDER BY written_at DESC LIMIT 1),
  (SELECT last_error FROM postrider_parked INDEXED BY postrider_parked_errors
   WHERE destination = name AND last_error IS NOT NULL
   ORDER BY changed_at DESC LIMIT 1))
FROM postrider_destinations
ORDER BY name
