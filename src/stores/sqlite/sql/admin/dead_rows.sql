SELECT destination, seq FROM matching ORDER BY destination, seq
