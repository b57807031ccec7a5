client_includes = [protocol_includes, include_directories('include')]

# From the lowest layer up: a file calls only those before it.
client_core_sources = files(
  # Plain data, which knows of no session.
  'core/handle_table.c',
  'core/value.c',
  'core/outbox.c',
  # A session's errors, its queue of commands, and its devices.
  'core/session.c',
  'core/devices.c',
  'core/places.c',
  # What the server holds and owes, and the connection whose end fails all of it.
  'core/object.c',
  'core/request.c',
  'core/connection.c',
  # The calls, each of which may be recorded.
  'core/recording.c',
  'core/context.c',
  'core/stream.c',
  'core/storage.c',
  'core/tensor.c',
  'core/transfer.c',
  'core/random.c',
  'core/module.c',
  'core/compile.c',
  'core/launch.c',
  'core/matmul.c',
  'core/fft.c',
  'core/replay.c',
  'core/benchmark.c',
  # What the host calls to keep a session going.
  'core/inbox.c',
  'core/reset.c',
  'core/lifecycle.c',
)
client_blocking_sources = files('blocking/url.c', 'blocking/connect.c', 'blocking/calls.c')

subdir('bindings')
subdir('cuda')
if not for_wasm
  subdir('socket')
endif

install_headers(
  'include/placewire/context.h',
  'include/placewire/core.h',
  'include/placewire/device.h',
  'include/placewire/handles.h',
  'include/placewire/module.h',
  'include/placewire/placewire.h',
  'include/placewire/program.h',
  'include/placewire/recording.h',
  'include/placewire/session.h',
  'include/placewire/stream.h',
  'include/placewire/tensor.h',
  'include/placewire/timing.h',
  'include/placewire/value.h',
  subdir: 'placewire',
)
