support_sources = files('file_stamp.c', 'log.c', 'machine.c', 'memfile.c', 'string_list.c', 'tempdir.c')
support_dep = declare_dependency(
  link_with: static_library('support', support_sources, dependencies: protocol_dep),
  dependencies: protocol_dep,
)
