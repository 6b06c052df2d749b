-- The end of every migration. It stops here if the views are a later release's.
INSERT IGNORE INTO postrider_routines VALUES (1, 0, '', '');
UPDATE postrider_routines SET made_by = IF(
  made_by > {release} OR (SELECT max(version) FROM postrider_migrations) > {version}, -1, {release})
WHERE only_row = 1;

${migrations/views}

SET @postrider_step = coalesce((
  SELECT concat('DROP VIEW ', group_concat(table_name))
  FROM information_schema.views, postrider_routines
  WHERE table_schema = DATABASE() AND instr(views, CAST(concat(' ', table_name, ' ') AS BINARY)) > 0
    AND instr('{names}', concat(' ', table_name, ' ')) = 0), 'DO 0');
${parts/run_step}
DEALLOCATE PREPARE postrider_step;
SET @postrider_step = NULL;

-- What a dump of the schema alone leaves out.
${parts/restore_own_rows}
UPDATE postrider_routines SET views = '{names}', seal = ${parts/seal}
WHERE only_row = 1;
