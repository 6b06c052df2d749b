SELECT paused, spread FROM postrider_destinations WHERE name = $1
