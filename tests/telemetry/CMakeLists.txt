postrider_tests(telemetry postrider::relay postrider::consumer postrider::prometheus postrider::otlp
                test_databases PkgConfig::libpq)
target_compile_definitions(telemetry_tests PRIVATE POSTRIDER_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
