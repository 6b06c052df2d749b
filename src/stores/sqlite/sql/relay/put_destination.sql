INSERT INTO postrider_destinations (name, scheme, lanes) VALUES ($1, $2, $3)
ON CONFLICT (name) DO UPDATE SET scheme = $2, lanes = $3
