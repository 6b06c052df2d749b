DEALLOCATE PREPARE postrider_step;
SET sql_mode = @postrider_sql_mode, collation_connection = @postrider_collation,
    @postrider_sql_mode = NULL, @postrider_collation = NULL, @postrider_step = NULL;
