SELECT * FROM postrider.read_summaries($1, $2::integer)
