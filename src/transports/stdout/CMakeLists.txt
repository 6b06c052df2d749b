postrider_library(stdout PUBLIC postrider::core)
