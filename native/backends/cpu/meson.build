backend_names += 'cpu'
compiler_names += 'cpu'

backend_sources += files(
  'backend.c',
  'block.c',
  'checks/accesses.c',
  'checks/arena.c',
  'checks/checks.c',
  'checks/copies.c',
  'checks/heap.c',
  'checks/objects.c',
  'checks/order.c',
  'checks/origins.c',
  'checks/races.c',
  'checks/report.c',
  'checks/shadow.c',
  'checks/shared.c',
  'counter.c',
  'fault.c',
  'float_services.c',
  'grid.c',
  'limits.c',
  'locals.c',
  'matrix/floats.c',
  'matrix/integers.c',
  'matrix/mma.c',
  'memory.c',
  'module.c',
  'pool.c',
  'print.c',
  'properties.c',
  'routines/calls.c',
  'routines/dispatch.c',
  'routines/elements.c',
  'routines/epilogue.c',
  'routines/extensions.c',
  'routines/openblas.c',
  'routines/product.c',
  'routines/short_vectors.c',
  'routines/sparse.c',
  'routines/tables.c',
  'services.c',
  'short_floats.c',
  'source_map.c',
  'stream.c',
  'textures/arrays.c',
  'textures/objects.c',
  'textures/sampling.c',
  'textures/surfaces.c',
  'threads/barriers.c',
  'threads/fibers.c',
  'threads/grid_barrier.c',
  'threads/meetings.c',
  'threads/resume.c',
  'threads/scheduler.c',
  'threads/warp.c',
  'warp_functions.c',
)
backend_deps += [support_dep, threads_dep, cc.find_library('m')]

have_kissfft = false
if add_languages('cpp', native: false, required: false)
  have_kissfft = meson.get_compiler('cpp').has_header('kissfft/kissfft.hh')
endif
summary('FFT on cpu', have_kissfft ? 'yes' : 'no; it needs KISS FFT and a C++ compiler')
backend_sources += files(have_kissfft ? 'routines/fft.c' : 'routines/fft_absent.c')
if have_kissfft
  fft_lines_lib = static_library(
    'fft-lines',
    'routines/fft_lines.cpp',
    include_directories: protocol_includes,
    # Else each complex product is checked for infinities.
    cpp_args: meson.get_compiler('cpp').get_supported_arguments('-fcx-limited-range'),
  )
  backend_deps += declare_dependency(link_with: fft_lines_lib)
  # It is compiled into the worker, so its notice goes along.
  kissfft_notice = '/usr/share/doc/libkissfft-dev/copyright'
  if import('fs').exists(kissfft_notice)
    install_data(kissfft_notice, rename: 'kissfft-copyright', install_dir: get_option('datadir') / 'doc' / 'placewire')
  endif
endif

compiler_sources += files('cccl.c', 'compile/compile.c', 'compile/lines.c', 'compile/llvm.c')
compiler_deps += [dwarf_dep, sources_dep]

subdir('llvm')
