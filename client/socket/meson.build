openssl_dep = dependency('openssl', version: '>=1.1.1')

placewire_libs = both_libraries(
  'placewire',
  protocol_sources,
  client_core_sources,
  client_blocking_sources,
  files('frame.c', 'tls.c', 'socket.c', 'proxy.c', 'connect.c', 'handshake.c', 'websocket.c'),
  include_directories: client_includes,
  dependencies: [openssl_dep, math_dep],
  gnu_symbol_visibility: 'hidden',
  soversion: 0,
  install: true,
)
placewire_dep = declare_dependency(link_with: placewire_libs, include_directories: client_includes)
meson.override_dependency('placewire', placewire_dep)

# The command and the tests also reach what the shared library hides.
client_internals_dep = declare_dependency(
  link_with: placewire_libs.get_static_lib(),
  include_directories: client_includes,
  dependencies: [openssl_dep, math_dep],
)

import('pkgconfig').generate(placewire_libs, description: 'Devices at the end of a URL')
