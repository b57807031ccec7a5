# From the lowest layer up: a file refers only to those before it.
gateway_sources = files(
  # What is read and found before the server runs. The other commands use these too.
  'values.c',
  'json_file.c',
  'settings.c',
  'limits.c',
  'config.c',
  'tokens.c',
  'certificate.c',
  'assets.c',
  'environment.c',
  'discovery.c',
  'greeting.c',
  # The process: its loop, its second thread, and what needs no session.
  'gateway.c',
  'metrics.c',
  'loop.c',
  'background.c',
  'launcher_link.c',
  'catalog.c',
  'account.c',
  'cache_directory.c',
  'disk_cache.c',
  'compile_cache.c',
  'pending_connections.c',
  'listener.c',
  # What a session is made of, and the list of sessions.
  'connection.c',
  'worker_link.c',
  'uplink.c',
  'downlink.c',
  'session.c',
  'device_history.c',
  # What sessions share, and who gets how much of it. None of these ends a session.
  'host_memory.c',
  'windows.c',
  'quota.c',
  'reservations.c',
  'loans.c',
  'spares.c',
  'compile_scheduler.c',
  'compile_queue.c',
  'worker_requests.c',
  # Running sessions, and serving clients.
  'relay.c',
  'token_watch.c',
  'admission.c',
  'websocket.c',
  'prometheus.c',
  'admin.c',
  'http.c',
  'supervision.c',
  'reload.c',
  'server.c',
)

relaxed_json_dep = declare_dependency(
  link_with: static_library(
    'relaxed_json',
    'relaxed_json.cpp',
    dependencies: [protocol_dep, rapidjson_dep.as_system()],
    # RapidJSON 1.1 adds to the null pointer of an empty stack, to see whether there is room.
    cpp_args: '-fno-sanitize=pointer-overflow',
    override_options: ['cpp_std=c++14'],
  ),
)
gateway_deps = [
  client_internals_dep,
  confine_dep,
  relaxed_json_dep,
  lws_dep,
  cjson_dep,
  math_dep,
  threads_dep,
]
