# From the lowest layer up: a file calls only those before it.
worker_sources = files(
  # The link to the gateway, and what the layers above are made of.
  'failure.c',
  'gateway.c',
  'counters.c',
  'work.c',
  'device.c',
  'objects.c',
  # Queues, and what goes on while a command waits. None of these waits for a device.
  'burst.c',
  'fence.c',
  'queue.c',
  'task.c',
  'watch.c',
  'reply.c',
  'pool.c',
  'host_pages.c',
  'module.c',
  # Waiting, and what may have to wait.
  'wait.c',
  'submit.c',
  'staging.c',
  'device_open.c',
  'allocator.c',
  'sharing.c',
  'streams.c',
  'compile.c',
  'mapping.c',
  'joint.c',
  'storage.c',
  # The other commands, and their dispatch.
  'expose.c',
  'turns.c',
  'transfer.c',
  'arrays.c',
  'boxes.c',
  'textures.c',
  'launch.c',
  'call.c',
  'matmul.c',
  'random.c',
  'graph.c',
  'recording.c',
  'replay.c',
  'benchmark.c',
  'commands.c',
)
worker_deps = [ipc_dep, backends_dep, confine_dep]

worker_program = executable(
  'placewire-worker',
  'main.c',
  worker_sources,
  registry_sources,
  dependencies: worker_deps,
  install: true,
  install_dir: helpers_dir,
)

# It lists one backend's devices, and exits.
executable(
  'placewire-probe',
  'probe.c',
  registry_sources,
  dependencies: worker_deps,
  install: true,
  install_dir: helpers_dir,
)
