-- Drivers do not know DELIMITER, and MySQL cannot prepare a CREATE PROCEDURE. So the body has quotes
-- around it, in comments that every server skips: the mysql client sees a string, and does not split it.
DROP PROCEDURE IF EXISTS {name};
{head} /*!999999 " */ {body} /*!999999 " */;
-- Its rights were dropped with it.
SET @postrider_step = coalesce(concat(
  'GRANT EXECUTE ON PROCEDURE {name} TO ', (${migrations/workers})), 'DO 0');
${parts/run_step}
