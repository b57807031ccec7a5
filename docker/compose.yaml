# One server with TLS: `docker compose up cpu`, or `cuda`, or `rocm`. The directory config/ beside
# this file holds config.json, the tokens and the certificate. See docs/deploying.md.
name: placewire

x-server: &server
  ports: ["${PLACEWIRE_PORT:-8765}:8765"]
  # A directory and not files, so that the server finds the ones that have replaced them.
  volumes: ["./config:/etc/placewire:ro"]
  read_only: true
  # Compilers work here, and some runtimes load what they have built here.
  tmpfs: ["/tmp:exec,mode=1777"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  mem_limit: ${PLACEWIRE_MEMORY:-16g}
  # Longer than limits.drain_seconds.
  stop_grace_period: 40s
  restart: unless-stopped

services:
  cpu:
    <<: *server
    profiles: [cpu]
    image: placewire:cpu
    build: { context: .., dockerfile: docker/Dockerfile, target: cpu }

  cuda:
    <<: *server
    profiles: [cuda]
    image: placewire:cuda
    build: { context: .., dockerfile: docker/Dockerfile, target: cuda }
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: all, capabilities: [gpu] }]

  rocm:
    <<: *server
    profiles: [rocm]
    image: placewire:rocm
    build: { context: .., dockerfile: docker/Dockerfile, target: rocm }
    devices: [/dev/kfd, /dev/dri]
    # The host's group that owns /dev/kfd: `stat -c %g /dev/kfd`.
    group_add: ["${PLACEWIRE_RENDER_GROUP:-video}"]
