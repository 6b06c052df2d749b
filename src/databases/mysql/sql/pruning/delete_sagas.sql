DELETE /*+ INDEX(postrider_sagas postrider_sagas_ended) */ ${parts/expired_sagas}
