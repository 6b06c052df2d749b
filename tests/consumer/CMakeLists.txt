postrider_tests(consumer test_databases postrider::consumer postrider::in_process)
