-- A procedure keeps the settings under which it was made.
SET @postrider_sql_mode = @@sql_mode, @postrider_collation = @@collation_connection,
    sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', character_set_connection = utf8mb4;
