postrider_library(relay PUBLIC postrider::core)
