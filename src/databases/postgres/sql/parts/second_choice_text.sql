-- Text, but as a domain that every database has. An overload with it loses to one with plain text.
information_schema.character_data
