postrider_library(in_process PUBLIC postrider::core)
