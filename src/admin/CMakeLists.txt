postrider_library(admin PUBLIC postrider::core)
