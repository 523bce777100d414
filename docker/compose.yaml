# A whole deployment on one machine, with sample traffic. `down` deletes its data.
#
#   docker compose -f docker/compose.yaml up --build
name: kakite

x-confined: &confined
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true
  restart: unless-stopped
  depends_on:
    topics: { condition: service_completed_successfully }

x-build: &build
  context: ..
  dockerfile: docker/Dockerfile

services:
  kafka:
    image: &kafka apache/kafka:4.1.2
    ports: ["127.0.0.1:${KAFKA_PORT:-9092}:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: SERVICES
      KAFKA_LISTENERS: SERVICES://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: SERVICES://kafka:19092,HOST://127.0.0.1:${KAFKA_PORT:-9092}
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: SERVICES:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      # With the defaults, one node could hold no offsets and no transactions.
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1

  # Partitions bound how many workers can share the load. Each call waits for Kafka to come up.
  topics:
    image: *kafka
    depends_on: [kafka]
    restart: on-failure
    entrypoint: [sh, -ec]
    command:
      - |
        for topic in reviews reviews-enriched; do
          /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:19092 \
            --create --if-not-exists --topic "$$topic" --partitions 4
        done

  worker:
    <<: *confined
    build: *build
    deploy: { replicas: 2 }
    stop_grace_period: 30s
    environment:
      KAKITE_BOOTSTRAP_SERVERS: kafka:19092
      KAKITE_INPUT_TOPIC: reviews
      KAKITE_OUTPUT_TOPIC: reviews-enriched
      KAKITE_LABEL_FIELD: &declared gender=guest.gender,age=guest.age

  traffic:
    <<: *confined
    build: { <<: *build, target: traffic }
    command: [--bootstrap-servers, "kafka:19092"]

  dashboard:
    <<: *confined
    build: *build
    command: [dashboard]
    ports: ["127.0.0.1:${DASHBOARD_PORT:-8050}:8050"]
    healthcheck:
      test: [CMD, probe, "8050", /]
    environment:
      KAKITE_BOOTSTRAP_SERVERS: kafka:19092
      KAKITE_TOPIC: reviews-enriched
      KAKITE_BY: hotel
      KAKITE_TIME_FIELD: time
      KAKITE_MEAN_FIELD: rating
      KAKITE_AUDIENCE: female,40-49;male,60+;10-39
      KAKITE_LABEL_FIELD: *declared
      # Traffic that starts again sends the same reviews again.
      KAKITE_ID_FIELD: id

  prometheus:
    image: prom/prometheus:v3.5.0
    profiles: [monitoring]
    ports: ["127.0.0.1:${PROMETHEUS_PORT:-9090}:9090"]
    volumes: ["./monitoring:/etc/prometheus:ro"]

  grafana:
    image: grafana/grafana:12.1.0
    profiles: [monitoring]
    depends_on: [prometheus]
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    environment:
      # Anyone who reaches the port may look, and there is no account to log in to.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/kakite.json
    volumes:
      - ./monitoring/grafana-dashboard.json:/etc/grafana/dashboards/kakite.json:ro
      - ./monitoring/grafana-datasource.yaml:/etc/grafana/provisioning/datasources/kakite.yaml:ro
