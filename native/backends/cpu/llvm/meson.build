# placewire-llvm, which makes a module of a CUDA source. The server is whole without it, but for
# compiling kernels on cpu.
llvm_sources = files(
  'host/calls.cpp',
  'host/entry.cpp',
  'host/host.cpp',
  'host/layouts.cpp',
  'host/passes.cpp',
  'host/registrar.cpp',
  'main.cpp',
)

llvm_front_sources = files(
  'front/amendments.cpp',
  'front/attempt.cpp',
  'front/closures.cpp',
  'front/exports.cpp',
  'front/instances.cpp',
  'front/lacks.cpp',
  'front/linking.cpp',
  'front/messages.cpp',
  'front/output.cpp',
  'front/refusals.cpp',
  'front/shared_objects.cpp',
  'front/survey.cpp',
  'front/unit.cpp',
)

llvm_pass_sources = files(
  'passes/arithmetic.c',
  'passes/checks.cpp',
  'passes/checks_idioms.cpp',
  'passes/checks_mistakes.cpp',
  'passes/checks_origins.cpp',
  'passes/checks_series.cpp',
  'passes/fibers.cpp',
  'passes/frame.cpp',
  'passes/fusing.c',
  'passes/indices.cpp',
  'passes/lines.cpp',
  'passes/locals.cpp',
  'passes/masks.cpp',
  'passes/nans.c',
  'passes/optimiser.c',
  'passes/pipeline.cpp',
  'passes/points.cpp',
  'passes/primitives.cpp',
  'passes/progress.cpp',
  'passes/retarget.cpp',
  'passes/shared_memory.cpp',
  'passes/slots.cpp',
  'passes/stretches.cpp',
  'passes/subnormals.c',
)

# It needs no LLVM.
ptx_reader_sources = files('ptx/constants.c', 'ptx/reader.c', 'ptx/tokens.c')

llvm_ptx_sources = ptx_reader_sources + files(
  meson.project_source_root() / 'protocol/support/buffer.c',
  'ptx/async.c',
  'ptx/bit.c',
  'ptx/comparison.c',
  'ptx/control.c',
  'ptx/conversion.c',
  'ptx/floating.c',
  'ptx/guards.c',
  'ptx/instruction.c',
  'ptx/integer.c',
  'ptx/ir.c',
  'ptx/lower.c',
  'ptx/matrix.c',
  'ptx/memory.c',
  'ptx/names.c',
  'ptx/numbers.c',
  'ptx/operands.c',
  'ptx/primitives.c',
  'ptx/video.c',
  'ptx/warp.c',
)

llvm_program = []
llvm_directory = meson.current_build_dir()
llvm_feature = get_option('llvm')

llvm_config_names = [get_option('llvm_config')]
if llvm_feature.disabled()
  llvm_config_names = []
elif get_option('llvm_config') == ''
  llvm_config_names = ['llvm-config-22', 'llvm-config-21', 'llvm-config-20', 'llvm-config-19', 'llvm-config']
endif

# The first that has clang's headers and library too.
llvm = {}
foreach llvm_config_name : llvm_config_names
  llvm_config = find_program(llvm_config_name, version: '>=19', required: false)
  if not llvm_config.found()
    continue
  endif
  facts = {}
  foreach fact : ['version', 'bindir', 'includedir', 'libdir']
    facts += {fact: run_command(llvm_config, '--' + fact, check: true).stdout().strip()}
  endforeach
  if import('fs').is_dir(facts['includedir'] / 'clang') and import('fs').exists(facts['libdir'] / 'libclang-cpp.so')
    llvm = facts
    break
  endif
endforeach

llvm_lack = 'they need the headers and libraries of LLVM and clang, 19 or later'
llvm_feature = llvm_feature.require('version' in llvm, error_message: 'for kernels on cpu, ' + llvm_lack)
if not add_languages('cpp', native: false, required: llvm_feature)
  summary('Kernels on cpu', get_option('llvm').disabled() ? 'no' : 'no; ' + llvm_lack)
  subdir_done()
endif
summary('Kernels on cpu', 'yes, with LLVM ' + llvm['version'])

llvm_programs_arg = '-DPLW_LLVM_PROGRAMS="@0@"'.format(llvm['bindir'])
toolchain_args += [llvm_programs_arg, '-DPLW_LLVM_VERSION="@0@"'.format(llvm['version'].split('.')[0])]

cxx = meson.get_compiler('cpp')
llvm_dep = declare_dependency(
  compile_args: ['-isystem', llvm['includedir']],
  dependencies: [
    cxx.find_library('clang-cpp', dirs: llvm['libdir']),
    cxx.find_library('LLVM', dirs: llvm['libdir']),
  ],
)

# The program finds CUDA's headers beside itself, in the build's directory too.
cuda_include_directory = meson.project_source_root() / 'client/cuda/include'
install_subdir(cuda_include_directory, install_dir: helpers_dir)
run_command('ln', '-sfn', cuda_include_directory, llvm_directory / 'include', check: true)

if get_option('llvm_from') != ''
  llvm_directory = get_option('llvm_from') / 'native/backends/cpu/llvm'
  subdir_done()
endif

# Nearly all of its time is spent in LLVM's libraries, and its own files are slow to optimise.
llvm_program = executable(
  'placewire-llvm',
  llvm_sources + llvm_front_sources + llvm_pass_sources + llvm_ptx_sources,
  cpp_args: [llvm_programs_arg, '-fno-rtti', '-fno-exceptions'],
  dependencies: [llvm_dep, protocol_dep.partial_dependency(includes: true), dl_dep, cc.find_library('m')],
  override_options: ['cpp_std=c++17', 'optimization=1', 'debug=false', 'b_sanitize=none'],
  install: true,
  install_dir: helpers_dir,
  install_rpath: llvm['libdir'],
)
