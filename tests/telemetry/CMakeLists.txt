find_package(PostgreSQL REQUIRED)
find_package(SQLite3 REQUIRED)
postrider_tests(telemetry postrider::relay postrider::consumer postrider::prometheus postrider::otlp
                test_databases PostgreSQL::PostgreSQL SQLite::SQLite3)
target_compile_definitions(telemetry_tests PRIVATE POSTRIDER_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
