postrider_tests(relay postrider::relay)
