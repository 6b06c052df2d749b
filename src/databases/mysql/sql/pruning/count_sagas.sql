SELECT count(*) FROM (
  SELECT /*+ INDEX(postrider_sagas postrider_sagas_ended) */ 1 ${parts/expired_sagas}) AS expired
