# Prometheus alert rules for Postrider; see docs/telemetry.md.
# Every relay of a source exports the same backlog, so rules take its maximum and never its sum.
groups:
  - name: postrider
    rules:
      - alert: PostriderMessagesLate
        expr: |
          max by (source, destination) (postrider_oldest_pending_seconds) > 300
          unless max by (source, destination) (postrider_destination_paused) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Messages for {{ $labels.source }}/{{ $labels.destination }} are {{ $value | humanizeDuration }} late"
          command: postrider status

      - alert: PostriderDeadLetters
        expr: max by (source, destination) (postrider_dead_messages) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.source }}/{{ $labels.destination }} has dead letters: {{ $value }}"
          command: postrider dead list

      - alert: PostriderDestinationDown
        expr: sum by (source, destination) (postrider_lanes{state="destination_down"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.source }}/{{ $labels.destination }} takes no messages"
          command: postrider status

      - alert: PostriderDestinationPaused
        expr: max by (source, destination) (postrider_destination_paused) == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.source }}/{{ $labels.destination }} has been paused for an hour"
          command: postrider status

      - alert: PostriderLaneHalted
        expr: sum by (source, destination) (postrider_lanes{state="halted"}) > 0
        labels: {severity: critical}
        annotations:
          summary: "Delivery to {{ $labels.source }}/{{ $labels.destination }} has halted; the relay's log says why"
          command: postrider status

      # The backlog's gauges are absent meanwhile, so the rules that use them are silent.
      - alert: PostriderDatabaseDown
        expr: max by (source) (postrider_database_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No relay can read the backlog of {{ $labels.source }}"
          command: postrider status

      - alert: PostriderRelayMissing
        expr: |
          count by (source) (last_over_time(postrider_database_up[1d]))
          unless count by (source) (postrider_database_up)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No relay of {{ $labels.source }} is reporting"
          command: postrider status

      - alert: PostriderConsumerDeadLetters
        expr: sum by (consumer) (increase(postrider_inbox_dead_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "The consumer {{ $labels.consumer }} has given up on a message"
          command: postrider dead list
