# One server on port 8501:          docker compose up
# Replicas behind nginx, on 8080:   docker compose --profile replicas up proxy

x-dashboard: &dashboard
  build: .
  restart: unless-stopped
  init: true
  read_only: true
  shm_size: 256m
  mem_limit: ${GBT_MEMORY_MB:-2000}m
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes:
    - ./datasets:/data:ro
  env_file:
    - path: .env
      required: false
  environment:
    GBT_MEMORY_MB: ${GBT_MEMORY_MB:-2000}
    STREAMLIT_SERVER_BASE_URL_PATH: ${GBT_PATH:-}

services:
  dashboard:
    <<: *dashboard
    ports: ["${GBT_PORT:-8501}:8501"]

  replica:
    <<: *dashboard
    profiles: [replicas]
    networks: [inside]
    deploy:
      replicas: ${GBT_REPLICAS:-2}

  proxy:
    image: nginx:stable-alpine
    profiles: [replicas]
    restart: unless-stopped
    depends_on:
      replica:
        condition: service_healthy
        restart: true
    networks: [default, inside]
    ports: ["${GBT_PORT:-8080}:80"]
    volumes:
      - ./deploy/nginx.conf.template:/etc/nginx/templates/default.conf.template:ro
    environment:
      GBT_LISTEN: "80"
      # The name stands for every replica's address.
      GBT_SERVERS: ${GBT_SERVERS:-server replica:8501;}

networks:
  inside:
    internal: true
