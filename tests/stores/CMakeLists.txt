postrider_tests(stores test_databases postrider::log_source)
