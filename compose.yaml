# PostgreSQL and RabbitMQ for trying Postrider by hand: docker compose up --wait
#
#   postgresql://postrider:postrider@127.0.0.1:5432/postrider
#   amqp://postrider:postrider@127.0.0.1:5672    (management: http://127.0.0.1:15672)
services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: postrider
      POSTGRES_PASSWORD: postrider
    ports:
      - "127.0.0.1:5432:5432"
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postrider]
      interval: 2s
      retries: 30

  rabbitmq:
    image: rabbitmq:4-management
    hostname: rabbitmq  # The node finds its data by this name.
    environment:
      RABBITMQ_DEFAULT_USER: postrider
      RABBITMQ_DEFAULT_PASS: postrider
    ports:
      - "127.0.0.1:5672:5672"
      - "127.0.0.1:15672:15672"
    healthcheck:
      # A rabbitmq-diagnostics run as root could create the node's cookie before the node does.
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/5672"]
      interval: 2s
      retries: 60
