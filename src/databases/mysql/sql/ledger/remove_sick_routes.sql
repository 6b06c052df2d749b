DELETE /*+ INDEX(postrider_sick_routes PRIMARY) */ FROM postrider_sick_routes
WHERE destination = $1 AND lane = $2 AND route IN ($list3)
