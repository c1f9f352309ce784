# Needs three secrets in the environment or in a .env file. docs/deployment.md shows how to make them.
name: croptwin

x-croptwin: &croptwin
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Any other CROPTWIN_ or AWS_ setting can go in this file.
  env_file:
    - path: settings.env
      required: false
  environment:
    CROPTWIN_DATABASE_URL: postgresql://croptwin:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}@postgres/croptwin
    CROPTWIN_BROKER_URL: redis://:${REDIS_PASSWORD:?Set REDIS_PASSWORD}@redis/0
    CROPTWIN_API_KEY: ${CROPTWIN_API_KEY:?Set CROPTWIN_API_KEY}
  volumes:
    - files:/data
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

services:
  migrate:
    <<: *croptwin
    command: [migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  api:
    <<: *croptwin
    command: [api, --host, 0.0.0.0]
    ports:
      - "${CROPTWIN_LISTEN:-127.0.0.1:8000}:8000"
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/v1/ready', timeout=8)"]
      interval: 15s
      timeout: 10s
      start_period: 30s

  worker:
    <<: *croptwin
    command: [worker, --alive-file, /tmp/alive]
    healthcheck:
      test: [CMD-SHELL, "find /tmp/alive -mmin -1 | grep -q alive"]
      interval: 15s
      start_period: 30s

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: croptwin
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that sets up a new database listens on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, croptwin]
      interval: 5s
      start_period: 30s

  # Redis only wakes the workers, so it keeps nothing on disk.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?Set REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?Set REDIS_PASSWORD}
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s

volumes:
  database:
  files:
