-- The end of every migration. It stops here if the views are a later release's.
INSERT OR IGNORE INTO postrider_routines VALUES (1, 0, '', '');
UPDATE postrider_routines SET made_by = CASE
  WHEN made_by > {release} OR (SELECT max(version) FROM postrider_migrations) > {version} THEN -1
  ELSE {release} END;

${migrations/views}

-- What a dump of the schema alone leaves out, or a table that was dropped took along.
${parts/restore_own_rows}
UPDATE postrider_routines SET views = '{names}', seal = ${parts/seal};
RELEASE postrider;
