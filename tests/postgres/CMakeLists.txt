postrider_tests(postgres test_databases PkgConfig::libpq)
