DELETE /*+ INDEX(postrider_attempts PRIMARY) */ ${parts/expired_attempts}
