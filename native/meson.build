# A project that takes this one in wants the library, unless it says otherwise.
server_feature = get_option('server').disable_auto_if(meson.is_subproject()).require(
  host_machine.system() == 'linux',
  error_message: 'the server runs on Linux only',
)
lws_dep = dependency('libwebsockets', version: '>=4.1', required: server_feature)
cjson_dep = dependency('libcjson', version: '>=1.7.13', required: server_feature)
libdw_dep = dependency('libdw', required: server_feature)
seccomp_dep = dependency('libseccomp', version: '>=2.5', required: server_feature)
rapidjson_dep = dependency('RapidJSON', version: '>=1.1', required: server_feature)
utf8proc_dep = dependency('libutf8proc', version: '>=2.2', required: server_feature)
csv_dep = cc.find_library('csv', has_headers: 'csv.h', required: server_feature)
lacking = []
foreach name, dep : {
  'libwebsockets': lws_dep,
  'cJSON': cjson_dep,
  'RapidJSON': rapidjson_dep,
  'libcsv': csv_dep,
  'utf8proc': utf8proc_dep,
  'libdw': libdw_dep,
  'libseccomp': seccomp_dep,
}
  lacking += dep.found() ? [] : name
endforeach
lacking += add_languages('cpp', native: false, required: server_feature) ? [] : 'a C++ compiler'
have_server = lacking.length() == 0
if not have_server
  summary('Server', server_feature.disabled() ? 'no' : 'no; it needs ' + ', '.join(lacking))
  subdir_done()
endif
summary('Server', 'yes')

dl_dep = cc.find_library('dl', required: false)
threads_dep = dependency('threads')
dwarf_deps = [libdw_dep, dependency('libelf')]

# The command finds the rest from its own place, so an installation can be moved.
helpers_dir = get_option('libexecdir') / 'placewire'
page_dir = get_option('datadir') / 'placewire' / 'page'
layout_args = [
  '-DPLW_HELPERS_FROM_BIN="../@0@"'.format(helpers_dir),
  '-DPLW_PAGE_FROM_BIN="../@0@"'.format(page_dir),
  '-DPLW_LIBRARIES_FROM_BIN="../@0@"'.format(get_option('libdir')),
]

# These are built with Emscripten and npm, so the source tarball brings them ready-made.
prebuilt_dir = meson.project_source_root() / 'web' / 'prebuilt'
if import('fs').is_dir(prebuilt_dir)
  install_subdir(prebuilt_dir, install_dir: get_option('datadir') / 'placewire', strip_directory: true)
  summary('Page, run and eval', 'yes')
else
  summary('Page, run and eval', 'no; after installing, add them with `./dev web PREFIX`')
endif

# From the lowest layer up.
foreach part : ['support', 'backends', 'ipc', 'confine', 'compiler', 'worker', 'launcher', 'gateway', 'cli']
  subdir(part)
endforeach
