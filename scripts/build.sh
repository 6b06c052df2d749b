# shellcheck shell=bash
# Configuring and building. One optimised folder serves every command but the sanitizers' runs.

export POSTRIDER_BUILD_DIR=${POSTRIDER_BUILD_DIR:-build}

configure() {
  cmake -S . -B "$POSTRIDER_BUILD_DIR" -G Ninja --log-level=WARNING \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE=-O2 \
    -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DPOSTRIDER_WERROR="${POSTRIDER_WERROR:-OFF}" \
    "$@" >/dev/null
}

build() {
  ninja -C "$POSTRIDER_BUILD_DIR" -j "$(nproc)" "$@" >&2
}

build_programs() {
  configure
  build postrider_program orders_api orders_consumer
}
