-- What workers call. They are made of the statements that the library runs, so their parameters have
-- the same numbers. Unlike functions and triggers, procedures need no SUPER.

CREATE PROCEDURE postrider_take($1 VARCHAR(255) CHARACTER SET utf8mb4, $2 INT)
SQL SECURITY INVOKER COMMENT '{seal}' BEGIN
  IF ($1 <> '' AND $2 >= 1) IS NOT TRUE THEN
    SIGNAL SQLSTATE '22023' SET MESSAGE_TEXT = 'postrider_take needs a consumer''s name, and a batch of at least 1';
  END IF;
  SET $2 = least($2, 1000);
  ${parts/end_callers_transaction};
  BEGIN
    DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN ROLLBACK; RESIGNAL; END;
    ${parts/own_transaction};
    ${parts/inbox_lock_front};
    WHILE @postrider_dying IS NOT NULL DO
      SET @postrider_staying = @postrider_dying;
      ${parts/inbox_demote};
      ${parts/inbox_bury};
      COMMIT AND CHAIN NO RELEASE;
      ${parts/inbox_lock_front};
    END WHILE;
    ${parts/inbox_reserve};
    COMMIT AND NO CHAIN NO RELEASE;
    START TRANSACTION;
    ${parts/inbox_take};
    ${inbox/remove_taken};
    IF @postrider_reserved IS NOT NULL THEN SAVEPOINT postrider_taken; END IF;
  END;
END

CREATE PROCEDURE postrider_wait($1 VARCHAR(255) CHARACTER SET utf8mb4)
SQL SECURITY INVOKER COMMENT '{seal}' BEGIN
  DECLARE deadline DATETIME(6) DEFAULT UTC_TIMESTAMP(6) + INTERVAL 2 SECOND;
  ${parts/end_callers_transaction};
  looking: LOOP
    -- Only a lock tells a row that is free from one whose worker takes long.
    BEGIN
      DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN ROLLBACK; RESIGNAL; END;
      ${parts/own_transaction};
      ${parts/inbox_lock_front};
      COMMIT AND NO CHAIN NO RELEASE;
    END;
    IF @postrider_place IS NOT NULL OR UTC_TIMESTAMP(6) >= deadline THEN LEAVE looking; END IF;
    DO SLEEP(0.05);
  END LOOP;
  SELECT @postrider_place IS NOT NULL AS wait;
END

CREATE PROCEDURE postrider_fail(
  $1 VARCHAR(255) CHARACTER SET utf8mb4, $2 LONGTEXT CHARACTER SET utf8mb4, reason LONGTEXT CHARACTER SET utf8mb4)
SQL SECURITY INVOKER COMMENT '{seal}' BEGIN
  DECLARE $3 VARCHAR(9) CHARACTER SET utf8mb4 DEFAULT 'failed';
  ${parts/fail_procedure}
END

CREATE PROCEDURE postrider_give_up(
  $1 VARCHAR(255) CHARACTER SET utf8mb4, $2 LONGTEXT CHARACTER SET utf8mb4, reason LONGTEXT CHARACTER SET utf8mb4)
SQL SECURITY INVOKER COMMENT '{seal}' BEGIN
  DECLARE $3 VARCHAR(9) CHARACTER SET utf8mb4 DEFAULT 'hopeless';
  ${parts/fail_procedure}
END

${parts/reset_procedure}
