executable('choose_proxy', 'choose_proxy.c', dependencies: client_internals_dep)
