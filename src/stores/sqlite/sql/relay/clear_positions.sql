DELETE FROM postrider_positions WHERE destination = $1
