SELECT postrider.compress_pages();
DELETE FROM postrider.messages WHERE seq > $1 AND seq <= $2
