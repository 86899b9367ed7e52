# The gate as separate services, on Kafka and EventStoreDB, behind one URL. docs/deployment.md says what it needs.
name: deedgate

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']

x-image: &image
  <<: *confined
  build: { context: ., dockerfile: infra/Dockerfile }
  init: true
  tmpfs: ['/tmp:exec']

x-service: &service
  <<: *image
  restart: unless-stopped
  # Time for the effects in flight to be recorded.
  stop_grace_period: 1m
  deploy: { replicas: '${DEEDGATE_REPLICAS:-2}' }
  environment:
    DEEDGATE_KAFKA_BROKERS: kafka:9092
    DEEDGATE_EVENTSTORE_URL: esdb://deedgate:${DEEDGATE_EVENTSTORE_PASSWORD:?see docs/deployment.md}@eventstore:2113?tlsCAFile=/certs/ca/ca.crt
    HOME: /tmp
  depends_on:
    kafka: { condition: service_healthy }
    eventstore-set-up: { condition: service_completed_successfully }
  healthcheck:
    test: [CMD, curl, -fsS, 'http://127.0.0.1:7400/health/ready']
    interval: 10s
    timeout: 5s
    start_period: 1m

x-set-up: &set-up
  <<: *image
  environment:
    EVENTSTORE_URL: esdb://eventstore:2113?tlsCAFile=/certs/ca/ca.crt
    EVENTSTORE_ADMIN_PASSWORD: ${EVENTSTORE_ADMIN_PASSWORD:?see docs/deployment.md}
    DEEDGATE_EVENTSTORE_PASSWORD: ${DEEDGATE_EVENTSTORE_PASSWORD:?see docs/deployment.md}
  volumes: ['ca:/certs/ca:ro']
  networks: [store]

x-shared:
  - &ca ca:/certs/ca:ro
  - &config
    type: bind
    source: ./deedgate.yaml
    target: /etc/deedgate/deedgate.yaml
    read_only: true
    bind: { create_host_path: false }
  # The variables that deedgate.yaml names. Each service is given only the files that it needs.
  - &common { path: secrets/common.env, required: false }
  - &callers { path: secrets/callers.env, required: false }

services:
  proxy:
    <<: *confined
    image: caddy:2.11.2-alpine
    command: caddy run --config /etc/caddy/Caddyfile
    user: '1000:1000'
    # The image's program is marked with this capability, and does not start without it.
    cap_add: [NET_BIND_SERVICE]
    restart: unless-stopped
    ports: ['${DEEDGATE_PUBLISH:-127.0.0.1:7400}:7400']
    environment:
      BIND: 0.0.0.0
      PORT: '7400'
      INTAKE: intake:7400
      REVIEW: review:7400
      AUDIT: audit:7400
      XDG_CONFIG_HOME: /tmp
      XDG_DATA_HOME: /tmp
    tmpfs: [/tmp]
    volumes: ['./infra/proxy/Caddyfile:/etc/caddy/Caddyfile:ro']
    networks: [front]
    depends_on:
      intake: { condition: service_healthy }
      review: { condition: service_healthy }
      audit: { condition: service_healthy }
    healthcheck:
      test: [CMD, wget, -qO-, 'http://127.0.0.1:7400/health/ready']
      interval: 10s
      timeout: 5s

  intake:
    <<: *service
    command: deedgate serve intake --config /etc/deedgate/deedgate.yaml --host 0.0.0.0 --port 7400 --data /data
    env_file: [*common, *callers]
    volumes: [*config, *ca, 'intake:/data']
    networks: [front, bus, store]

  policy:
    <<: *service
    command: deedgate serve policy --config /etc/deedgate/deedgate.yaml --host 0.0.0.0 --port 7400 --data /data
    env_file: [*common]
    volumes: [*config, *ca, 'policy:/data']
    networks: [bus, store]

  review:
    <<: *service
    command: deedgate serve review --config /etc/deedgate/deedgate.yaml --host 0.0.0.0 --port 7400 --data /data
    env_file: [*common, *callers, { path: secrets/review.env, required: false }]
    volumes: [*config, *ca, 'review:/data']
    networks: [front, bus, store]

  execution:
    <<: *service
    command: deedgate serve execution --config /etc/deedgate/deedgate.yaml --host 0.0.0.0 --port 7400 --data /data
    env_file: [*common, { path: secrets/connectors.env, required: false }]
    volumes: [*config, *ca, 'execution:/data']
    networks: [world, bus, store]

  audit:
    <<: *service
    command: deedgate serve audit --config /etc/deedgate/deedgate.yaml --host 0.0.0.0 --port 7400 --data /data
    env_file: [*common, *callers, { path: secrets/audit.env, required: false }]
    volumes: [*config, *ca, 'audit:/data']
    networks: [front, bus, store]

  relay:
    <<: *service
    command: deedgate serve relay --config /etc/deedgate/deedgate.yaml --host 0.0.0.0 --port 7400 --data /data
    env_file: [*common]
    volumes: [*config, *ca, 'relay:/data']
    networks: [bus, store]

  kafka:
    image: apache/kafka:4.1.1
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: '1'
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: 'false'
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: '1'
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: '0'
    volumes: ['kafka:/var/lib/kafka/data']
    networks: [bus]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, 'kafka:9092']
      interval: 15s
      timeout: 15s
      start_period: 1m

  eventstore:
    image: eventstore/eventstore:23.10.7-bookworm-slim
    restart: unless-stopped
    environment:
      EVENTSTORE_CLUSTER_SIZE: '1'
      EVENTSTORE_CERTIFICATE_FILE: /certs/node/node.crt
      EVENTSTORE_CERTIFICATE_PRIVATE_KEY_FILE: /certs/node/node.key
      EVENTSTORE_TRUSTED_ROOT_CERTIFICATES_PATH: /certs/ca
      EVENTSTORE_DEFAULT_ADMIN_PASSWORD: ${EVENTSTORE_ADMIN_PASSWORD:?see docs/deployment.md}
      EVENTSTORE_DEFAULT_OPS_PASSWORD: ${EVENTSTORE_OPS_PASSWORD:?see docs/deployment.md}
      EVENTSTORE_TELEMETRY_OPTOUT: 'true'
    volumes: [*ca, 'eventstore-key:/certs/node:ro', 'eventstore:/var/lib/eventstore']
    networks: [store]
    depends_on:
      eventstore-certificates: { condition: service_completed_successfully }
    healthcheck:
      test: [CMD, curl, -fsS, --cacert, /certs/ca/ca.crt, 'https://localhost:2113/health/live']
      interval: 5s
      timeout: 5s
      start_period: 1m

  eventstore-certificates:
    <<: *image
    command: sh infra/eventstore/certificates.sh /certs eventstore
    volumes: ['ca:/certs/ca', 'eventstore-key:/certs/node']
    network_mode: none

  # Creates the services' user, who can neither delete nor truncate the log.
  eventstore-set-up:
    <<: *set-up
    command: node infra/eventstore/set-up.mjs
    depends_on:
      eventstore: { condition: service_healthy }

  # Lets that user delete each new key, which is how a person is erased. It ends when its connection drops.
  eventstore-grants:
    <<: *set-up
    command: node infra/eventstore/set-up.mjs --follow
    restart: unless-stopped
    depends_on:
      eventstore-set-up: { condition: service_completed_successfully }

networks:
  front:
  world:
  bus: { internal: true }
  store: { internal: true }

volumes:
  intake:
  policy:
  review:
  execution:
  audit:
  relay:
  kafka:
  eventstore:
  eventstore-key:
  ca:
