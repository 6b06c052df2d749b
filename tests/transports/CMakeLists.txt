postrider_tests(transports postrider::rabbitmq postrider::webhook postrider::stdout
                postrider::in_process PkgConfig::RABBITMQ)
