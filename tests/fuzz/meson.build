# Each target, with the functions of ours that it replaces and what else it needs.
server_replaced = ['plw_spares_take', 'plw_worker_dismiss', 'plw_account_authorize', 'plw_pending_forget']
worker_replaced = [
  'malloc',
  'calloc',
  'realloc',
  'aligned_alloc',
  'strdup',
  'free',
  'mmap64',
  'munmap',
  'tsearch',
  '_exit',
  'plw_control_send',
  'plw_control_receive',
  'plw_channel_sleep',
  'plw_channel_await_grant',
  'plw_channel_is_stopped',
  'plw_ring_reserve',
  'plw_ring_commit',
]
gateway_lib = static_library('gateway', gateway_sources, c_args: layout_args, dependencies: gateway_deps)
gateway_dep = declare_dependency(link_with: gateway_lib, dependencies: gateway_deps)

fuzzers = {
  'client': [files('../support/tour.c'), [], client_internals_dep],
  'gateway': [files('server.c'), server_replaced, gateway_dep],
  'names': [[], [], client_internals_dep],
  'ptx': [ptx_reader_sources, [], protocol_dep],
  'ring': [files('server.c'), server_replaced, gateway_dep],
  'roster': [roster_sources, [], cli_deps],
  'settings': [[], [], gateway_dep],
  'websocket': [[], ['plw_socket_await', 'plw_socket_send', 'plw_socket_send_all', 'plw_socket_receive', 'getentropy'], client_internals_dep],
  'worker': [[worker_sources, files('heap.c', 'pages.c', 'plain_backend.c')], worker_replaced, [ipc_dep, confine_dep]],
}

programs = []
foreach name, fuzzer : fuzzers
  link_args = ['-fsanitize=fuzzer']
  foreach replaced : fuzzer[1]
    link_args += '-Wl,--wrap=' + replaced
  endforeach
  programs += executable(name, name + '.c', fuzzer[0], link_args: link_args, dependencies: fuzzer[2])
endforeach
alias_target('fuzzers', programs)
