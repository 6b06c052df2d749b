postrider_tests(consumer test_databases postrider::consumer)
