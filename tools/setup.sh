# shellcheck shell=bash
# Finds what a command of ./dev lacks, and installs it: outside the checkout, only by consent.

missing=()
as_root=()
((EUID == 0)) || as_root=(sudo)

# need PACKAGE PROBE...: the Debian package is wanted unless the probe succeeds.
need() {
    local package=$1
    shift
    [[ " ${missing[*]} " == *" $package "* ]] || "$@" >/dev/null 2>&1 || missing+=("$package")
}

has_library() {
    PATH=$PATH:/sbin ldconfig -p | grep -F "$1"
}

has_header() {
    cc -E -include "$1" -x c /dev/null
}

has_libfuzzer() {
    compgen -G "$(clang --print-runtime-dir)/libclang_rt.fuzzer*"
}

has_wasi_builtins() {
    test -e "$(clang --target=wasm32-wasi --print-libgcc-file-name)"
}

# The versions that cpu's compiler builds with, the newest first.
llvm_versions=(22 21 20 19)

# Prints the major version of the LLVM that Meson will choose, if there is a whole one.
installed_llvm() {
    local config version
    for config in "${llvm_versions[@]/#/llvm-config-}" llvm-config; do
        version=$("$config" --version 2>/dev/null) || continue
        version=${version%%.*}
        if ((version >= llvm_versions[-1])) && [[ -d $("$config" --includedir)/clang &&
            -e $("$config" --libdir)/libclang-cpp.so && -x $("$config" --bindir)/ld.lld ]]; then
            echo "$version"
            return
        fi
    done
    return 1
}

newest_offered_llvm() {
    local version
    for version in "${llvm_versions[@]}"; do
        [[ -z $(apt-cache madison "libclang-cpp$version-dev" 2>/dev/null) ]] || {
            echo "$version"
            return
        }
    done
    return 1
}

llvm_version=

need_llvm() {
    [[ -z $llvm_version ]] || return 0
    ! llvm_version=$(installed_llvm) || return 0
    # A new system has no list of packages yet.
    if ! newest_offered_llvm >/dev/null && may_install_unasked; then
        "${as_root[@]}" apt-get update -qq >/dev/null 2>&1 || true
    fi
    llvm_version=$(newest_offered_llvm) || llvm_version=${llvm_versions[-1]}
    missing+=({llvm-,libclang-,libclang-cpp}"$llvm_version-dev" "lld-$llvm_version")
}

llvm_programs() {
    local config
    config=$(command -v "llvm-config-$llvm_version") || config=llvm-config
    "$config" --bindir
}

need_node() {
    need nodejs command -v node
    need npm command -v npm
}

# What the WebAssembly client, the page and the npm package are built with.
need_to_build_web() {
    need meson command -v meson
    need ninja-build command -v ninja
    need emscripten command -v emcc
    need_node
    need python3 command -v python3
}

need_to_build_server() {
    need gcc command -v cc
    need g++ command -v c++
    need pkg-config command -v pkg-config
    need libwebsockets-dev pkg-config --exists libwebsockets
    need libcjson-dev pkg-config --exists libcjson
    need rapidjson-dev pkg-config --exists RapidJSON
    need libcsv-dev has_header csv.h
    need libutf8proc-dev pkg-config --exists libutf8proc
    need libdw-dev pkg-config --exists libdw
    need libseccomp-dev pkg-config --exists libseccomp
    need libssl-dev pkg-config --exists openssl
    need libkissfft-dev pkg-config --exists kissfft-float
    need clang command -v clang
    need lld command -v wasm-ld
    need_llvm
    need "clang-$llvm_version" test -x "$(llvm_programs 2>/dev/null)/clang"
    need_to_build_web
}

need_to_build() {
    need_to_build_server
    need wasi-libc test -e /usr/lib/wasm32-wasi/libc.a
    need libclang-rt-dev-wasm32 has_wasi_builtins
}

need_to_configure_tests() {
    need libclang-rt-dev has_libfuzzer
    need libamdhip64-dev has_library libamdhip64.so
    need ocl-icd-opencl-dev pkg-config --exists OpenCL
}

need_to_test() {
    need_to_configure_tests
    need chromium command -v "${CHROMIUM:-chromium}"
    need libopenblas0 has_library libopenblas.so.0
    need openssl command -v openssl
    need make command -v make
    need patchelf command -v patchelf
    need xz-utils command -v xz
    need pocl-opencl-icd has_library libpocl.so
    need python3-numpy "${PYTHON:-/usr/bin/python3}" -c 'import numpy'
    need python3-scipy "${PYTHON:-/usr/bin/python3}" -c 'import scipy'
    need python3-venv "${PYTHON:-/usr/bin/python3}" -c 'import ensurepip'
}

need_to_format() {
    need clang-format command -v clang-format
    need_node
}

need_to_lint() {
    need_to_build
    need_to_configure_tests
    need_to_format
    need clang-tidy command -v clang-tidy
    need "clang-tidy-$llvm_version" command -v "clang-tidy-$llvm_version"
    need shellcheck command -v shellcheck
}

# stop_if_missing REASON
stop_if_missing() {
    ((${#missing[@]} > 0)) || return 0
    say "$1, so install these Debian packages, or your system's equivalents: ${missing[*]}"
    say "docs/setup.md says what can be built without some of them"
    exit 1
}

# check_version NAME OLDEST VERSION: a tool that is not installed has no version.
check_version() {
    local major=${3#v}
    major=${major%%.*}
    [[ ! $major =~ ^[0-9]+$ ]] || ((major >= $2)) || {
        say "$1 $2 or later is needed, and this system has $3"
        return 1
    }
}

# A distribution's own package can be too old, and then installing it again would not help.
check_versions() {
    local status=0
    check_version Meson 1 "$(meson --version 2>/dev/null)" || status=1
    check_version Node 18 "$(node --version 2>/dev/null)" || status=1
    ((status == 0)) || exit 1
}

may_install_unasked() {
    [[ $EUID == 0 || ! ${CI:-false} =~ ^(false|0)$ ]]
}

# Returns only if the user agrees, or is root, or this is CI.
get_consent() {
    ! may_install_unasked || return 0
    local answer=
    if [[ -t 0 && -t 2 ]]; then
        read -rp "Run these now? [y/N] " answer || echo >&2
        [[ ! ${answer,,} =~ ^y(es)?$ ]] || return 0
    else
        say "there is no terminal to ask at; CI=true goes on without asking"
    fi
    say "nothing was installed; run those two commands, and then ./dev again"
    exit 1
}

install_with_apt() {
    command -v apt-get >/dev/null || stop_if_missing "there is no apt-get"
    ((EUID == 0)) || command -v sudo >/dev/null ||
        stop_if_missing "you are not root and there is no sudo"
    local update=("${as_root[@]}" apt-get update -qq)
    local install=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive
        apt-get install -y --no-install-recommends "${missing[@]}")
    say "about to install, with apt-get: ${missing[*]}"
    printf '    %s\n' "${update[*]}" "${install[*]}" >&2
    get_consent
    # At a terminal apt-get shows its own progress, and sudo may ask for a password.
    [[ -t 2 ]] || install=(step "installing Debian's packages" "${install[@]}")
    # One repository that is out of order need not be the one with these packages.
    "${update[@]}" || true
    "${install[@]}" >&2 || stop_if_missing "apt-get failed"
    missing=()
}

install_missing() {
    ((${#missing[@]} == 0)) || install_with_apt
    check_versions
}

install_node_modules() {
    [[ node_modules/.package-lock.json -nt package-lock.json ]] && return
    say "about to install, with npm, the packages of package-lock.json into node_modules/"
    # The only script that matters is this package's `prepare`, which is for installs from git.
    step "installing node_modules" npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
}

# Debian has no WASI runtime. Without micromamba this installs nothing.
install_wasmer() {
    [[ ! -x build/wasmer/bin/wasmer ]] && command -v micromamba >/dev/null || return 0
    say "about to install, with micromamba, wasmer into build/wasmer/"
    step "installing wasmer" \
        micromamba create --yes --prefix "$PWD/build/wasmer" --channel conda-forge wasmer
}

# Gives the servers that follow a CCCL, unless they will find one. Without micromamba they have none.
provide_cccl() {
    local prefix=$PWD/build/cccl root
    [[ -z ${PLACEWIRE_CCCL:-} ]] || return 0
    for root in "${CUDA_HOME:-/usr/local/cuda}" "${CONDA_PREFIX:-/usr}" /usr/local /usr; do
        [[ ! -d $root/include/cccl ]] || return 0
    done
    if [[ ! -f $prefix/installed ]]; then
        command -v micromamba >/dev/null || return 0
        say "about to install, with micromamba, CCCL into build/cccl/"
        rm -rf "$prefix"
        if ! step "installing CCCL" micromamba create --yes --prefix "$prefix" --channel conda-forge cccl=3; then
            say "going on without CCCL; kernels on cpu cannot include CUB, libcu++ or Thrust"
            return
        fi
        touch "$prefix/installed"
    fi
    export PLACEWIRE_CCCL=$prefix/include/cccl
}
