# Untested: this file has not been run. docs/http.md shows its use.
x-stillso: &stillso
  build: .
  environment:
    STILLSO_STORE: postgres://stillso:${POSTGRES_PASSWORD:?set it to letters and digits}@postgres/stillso
  volumes: [data:/data, keys:/keys]

services:
  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: stillso
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to letters and digits}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=stillso]
      interval: 2s
      retries: 30
    restart: unless-stopped

  # Makes the keyring, unless there is one.
  init:
    <<: *stillso
    command: [init]
    depends_on:
      postgres: { condition: service_healthy }

  stillso:
    <<: *stillso
    command: [serve, --listen, "0.0.0.0:8080", --maintain-every, 1h]
    ports: ["127.0.0.1:8080:8080"]
    depends_on:
      init: { condition: service_completed_successfully }
    stop_grace_period: 30s
    restart: unless-stopped

volumes:
  data:
  keys:
  postgres:
