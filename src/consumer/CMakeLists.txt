postrider_library(consumer PUBLIC postrider::core PRIVATE postrider::admin)
