SELECT destination, seq, consumer, id FROM matching
ORDER BY seq NULLS LAST, destination, died_at LIMIT $9
