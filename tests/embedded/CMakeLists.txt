postrider_tests(embedded postrider::relay postrider::consumer postrider::in_process test_databases)
