DELETE /*+ INDEX(postrider_dropped PRIMARY) */ FROM postrider_dropped
WHERE destination = $1 AND seq IN ($list2)
