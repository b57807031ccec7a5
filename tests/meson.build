check_dep = declare_dependency(
  link_with: static_library('check', 'support/check.c', dependencies: protocol_dep),
  dependencies: [protocol_dep, math_dep],
)

# Meson passes emcc no optimisation when linking, and Asyncify without it overflows its stack.
test_link_args = for_wasm ? ['-O2', '-sSINGLE_FILE'] : []

if for_wasm
  # Emscripten writes CommonJS, and the repository's own package.json says otherwise.
  configure_file(output: 'package.json', command: ['echo', '{"type": "commonjs"}'], capture: true)
endif

subdir('conformance')
subdir('support')
subdir('paddle')
subdir('unit')
if for_wasm or not have_server
  subdir_done()
endif

subdir('native/backends/double')
foreach name : ['cpu', 'cuda', 'hip', 'xpu', 'npu', 'mlu', 'opencl', 'plugin', 'signatures']
  subdir('native/backends' / name)
endforeach
subdir('client/socket')
subdir('native/launcher')
subdir('paddle/doubles')
subdir('faults')
subdir('bench/native')
