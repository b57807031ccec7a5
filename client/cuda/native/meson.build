# libplacewire-cudart.a, which `placewire cc --native` links with: all of the runtime and the client.
if get_option('b_sanitize') != 'none' or not add_languages('cpp', native: false, required: false)
  summary('Native programs', 'no; they need a C++ compiler, and no sanitizers')
  subdir_done()
endif
summary('Native programs', 'yes')

guest_sources = files(
  '../guest/__plw_advice.cpp',
  '../guest/__plw_attributes.cpp',
  '../guest/__plw_blas.cpp',
  '../guest/__plw_blas_handles.cpp',
  '../guest/__plw_blas_lt.cpp',
  '../guest/__plw_blas_lt_algorithms.cpp',
  '../guest/__plw_blas_mixed.cpp',
  '../guest/__plw_blas_products.cpp',
  '../guest/__plw_boxes.cpp',
  '../guest/__plw_capture.cpp',
  '../guest/__plw_devices.cpp',
  '../guest/__plw_driver_arrays.cpp',
  '../guest/__plw_driver_contexts.cpp',
  '../guest/__plw_driver_devices.cpp',
  '../guest/__plw_driver_graphs.cpp',
  '../guest/__plw_driver_kernels.cpp',
  '../guest/__plw_driver_memory.cpp',
  '../guest/__plw_driver_modules.cpp',
  '../guest/__plw_driver_streams.cpp',
  '../guest/__plw_errors.cpp',
  '../guest/__plw_fft.cpp',
  '../guest/__plw_graph.cpp',
  '../guest/__plw_graph_instance.cpp',
  '../guest/__plw_graph_memory.cpp',
  '../guest/__plw_graph_nodes.cpp',
  '../guest/__plw_graph_operations.cpp',
  '../guest/__plw_graph_update.cpp',
  '../guest/__plw_handles.cpp',
  '../guest/__plw_kernels.cpp',
  '../guest/__plw_memory.cpp',
  '../guest/__plw_nvrtc.cpp',
  '../guest/__plw_nvrtc_sources.cpp',
  '../guest/__plw_openmp.cpp',
  '../guest/__plw_pools.cpp',
  '../guest/__plw_properties.cpp',
  '../guest/__plw_random.cpp',
  '../guest/__plw_registration.cpp',
  '../guest/__plw_sparse.cpp',
  '../guest/__plw_streams.cpp',
  '../guest/__plw_symbols.cpp',
  '../guest/__plw_textures.cpp',
  '../guest/__plw_user_objects.cpp',
)

static_library(
  'placewire-cudart',
  'host.c',
  cudart_sources,
  guest_sources,
  objects: placewire_libs.get_static_lib().extract_all_objects(recursive: true),
  include_directories: client_includes,
  cpp_args: ['-isystem' + meson.project_source_root() / 'client/cuda/include', '-Wno-missing-field-initializers'],
  # CUDA's calls only pass their arguments on.
  override_options: ['cpp_std=gnu++17', 'optimization=1'],
  install: true,
)
