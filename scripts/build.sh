# shellcheck shell=bash
# Configuring and building. One optimised folder serves every command but the sanitizers' runs.

export POSTRIDER_BUILD_DIR=${POSTRIDER_BUILD_DIR:-build}

# Each target compiles as one file, which reads the standard headers once and is much faster.
configure() {
  cmake -S . -B "$POSTRIDER_BUILD_DIR" -G Ninja --log-level=WARNING \
    -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 \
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
