SELECT count(*) FROM (
  SELECT /*+ INDEX(postrider_attempts PRIMARY) */ 1 ${parts/expired_attempts}) AS expired
