roster_sources = files('roster.c', 'spreadsheet.c', 'typed_name.c')
cli_deps = [gateway_deps, csv_dep, utf8proc_dep, dl_dep]

cli_sources = files(
  'admin_client.c',
  'bridge.c',
  'cc.c',
  'devices.c',
  'eval.c',
  'eval_problem.c',
  'files.c',
  'handout.c',
  'http_client.c',
  'inputs.c',
  'main.c',
  'make_rules.c',
  'module_text.c',
  'native_link.c',
  'node.c',
  'nvcc_flags.c',
  'parcel.c',
  'program.c',
  'run.c',
  'serve.c',
  'sessions.c',
  'sources.c',
  'target.c',
  'token.c',
  'token_changes.c',
  'token_commands.c',
  'token_file.c',
  'tunnel.c',
)

command = executable(
  'placewire',
  cli_sources,
  roster_sources,
  flags_sources,
  gateway_sources,
  c_args: layout_args,
  dependencies: cli_deps,
  install: true,
)

# What runs a problem's own Python for `placewire eval`.
install_subdir(
  meson.project_source_root() / 'python/placewire_author',
  install_dir: get_option('datadir') / 'placewire',
  exclude_directories: ['__pycache__'],
)

subdir('service')
