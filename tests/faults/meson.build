# The client, the gateway and the worker, linked so that a test can make any one call fail.
wraps = []
foreach name : ['malloc', 'calloc', 'realloc', 'aligned_alloc', 'strdup', 'strndup']
  wraps += '-Wl,--wrap=' + name
endforeach
failing = files('allocations.c', 'countdown.c')

executable(
  'client',
  scenario_sources,
  failing,
  c_args: '-DROLE=ROLE_CLIENT',
  link_args: wraps,
  dependencies: client_internals_dep,
)
executable(
  'gateway',
  failing,
  objects: command.extract_all_objects(recursive: false),
  c_args: '-DROLE=ROLE_GATEWAY',
  link_args: wraps,
  dependencies: cli_deps,
)
executable(
  'worker',
  failing,
  'backend.c',
  objects: worker_program.extract_all_objects(recursive: false),
  c_args: '-DROLE=ROLE_WORKER',
  link_args: [wraps, '-Wl,--wrap=plw_backend_find'],
  dependencies: worker_deps,
)
