# Temporal on PostgreSQL, its Web UI and a worker. docs/operations.md says how to start a run with it.
name: autoresearch

x-password: &password ${POSTGRES_PASSWORD:?set it in .env, to the output of `openssl rand -hex 24`}
x-project: &project ${AUTORESEARCH_PROJECT:?set it in .env, to the absolute path of your git checkout}
x-tools: &tools
  image: temporalio/admin-tools:1.31.0
  entrypoint: [/bin/sh, -euc]

services:
  postgres:
    image: postgres:16.13-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: *password
    volumes: [database:/var/lib/postgresql/data]
    networks: [database]
    healthcheck:
      # Over TCP, because the server that first creates the database listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, temporal]
      interval: 2s
      retries: 60

  # Runs at every `up`, which is how a newer server gets its schema.
  schema:
    <<: *tools
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      SQL_PASSWORD: *password
    networks: [database]
    command:
      - |
        migrate() {
          tool="temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u temporal --db $$1"
          $$tool create
          $$tool setup-schema -v 0.0
          $$tool update-schema -d /etc/temporal/schema/postgresql/v12/$$2/versioned
        }
        migrate temporal temporal
        migrate temporal_visibility visibility

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    depends_on:
      schema: { condition: service_completed_successfully }
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      TEMPORAL_BROADCAST_ADDRESS: 127.0.0.1
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic.yaml
    configs:
      - { source: dynamic, target: /etc/temporal/dynamic.yaml }
    networks: [default, database]
    ports: ["127.0.0.1:7233:7233"]
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 2s
      retries: 60

  namespace:
    <<: *tools
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    command:
      - |
        for attempt in $$(seq 30); do
          temporal operator namespace describe --namespace default && exit
          temporal operator namespace create --namespace default --retention 90d || sleep 2
        done
        exit 1

  ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports: ["127.0.0.1:8080:8080"]

  # Commands run in here too, since they share the worker's home and must see its processes.
  worker:
    build:
      context: .
      args:
        USER_ID: ${AUTORESEARCH_USER_ID:-1000}
        AGENT_PACKAGES: ${AUTORESEARCH_AGENT_PACKAGES-@anthropic-ai/claude-code}
    init: true
    # Docker's default profiles refuse the user namespaces and mounts that the sandbox is made of. With `sandbox: off`,
    # remove this line.
    security_opt: [seccomp=unconfined, apparmor=unconfined]
    restart: unless-stopped
    depends_on:
      namespace: { condition: service_completed_successfully }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      AUTORESEARCH_UI_URL: http://127.0.0.1:8080
      # Passed on only where they are set.
      ANTHROPIC_API_KEY:
      CODEX_API_KEY:
      OPENAI_API_KEY:
    working_dir: *project
    volumes:
      - user:/home/node
      - { type: bind, source: *project, target: *project, bind: { create_host_path: false } }

configs:
  dynamic:
    content: |
      frontend.enableServerVersionCheck: [{ value: false }]

networks:
  # Agents and gates have no route to PostgreSQL.
  database: { internal: true }

volumes:
  database:
  user:
