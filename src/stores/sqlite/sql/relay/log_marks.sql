SELECT last_seq, (SELECT coalesce(max(seq), 0) FROM postrider_messages) FROM postrider_log
