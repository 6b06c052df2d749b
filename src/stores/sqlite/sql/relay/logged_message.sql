FROM postrider_messages WHERE seq = $1
