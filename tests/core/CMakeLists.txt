postrider_tests(core)
