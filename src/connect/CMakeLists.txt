postrider_library(all PUBLIC postrider::core postrider::relay postrider::consumer
                  postrider::postgres postrider::sqlite postrider::rabbitmq postrider::webhook
                  postrider::stdout postrider::in_process)
