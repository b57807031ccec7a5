# What the CPython wheels load: the exports of placewire.wasm, built natively. It is not installed.
shared_library(
  'placewire-python',
  bindings_sources,
  cpython_bindings_sources,
  dependencies: client_internals_dep,
  gnu_symbol_visibility: 'hidden',
  # Another version of the client may be in the process too.
  link_args: cc.get_supported_link_arguments('-Wl,-Bsymbolic'),
)
if meson.can_run_host_binaries()
  describe = executable(
    'describe',
    describe_sources,
    include_directories: client_includes,
    dependencies: protocol_dep,
  )
  custom_target(output: 'exports.py', command: [describe, 'python'], capture: true, build_by_default: true)
endif

# Apart from the client, so that a system without libseccomp loses only whole programs.
python_seccomp_dep = dependency('libseccomp', version: '>=2.5', required: false)
if python_seccomp_dep.found()
  shared_library(
    'placewire-node',
    'native/confined_node.c',
    '../client/blocking/url.c',
    '../client/socket/proxy.c',
    '../native/cli/node.c',
    '../native/confine/calls.c',
    '../native/confine/confine.c',
    '../native/confine/landlock.c',
    '../native/confine/paths.c',
    '../native/confine/uses.c',
    '../native/support/memfile.c',
    '../native/support/string_list.c',
    dependencies: [protocol_dep, python_seccomp_dep],
    gnu_symbol_visibility: 'hidden',
  )
endif
