# shellcheck shell=bash
# ./run test: one pytest run, which includes the GoogleTest programs.

install_jars() {
  local profile folder
  for profile; do
    folder=$PWD/build/java/$profile
    cmp --silent tools/java/pom.xml "$folder/pom.xml" && continue
    rm -rf "$folder"
    mvn --quiet --batch-mode --file tools/java/pom.xml --activate-profiles "$profile" \
      dependency:copy-dependencies -DoutputDirectory="$folder" >&2
    cp tools/java/pom.xml "$folder"
  done
}

# Maven fetches some of what it needs only when it tests. So it tests a copy, and selects no test.
install_spring_example() {
  local example=examples/frameworks/spring folder=$PWD/build/java/spring
  cmp --silent $example/pom.xml "$folder/pom.xml" && return
  rm -rf "$folder"
  mkdir -p "$folder"
  cp -r $example "$folder/example"
  mvn --quiet --batch-mode --file "$folder/example" -Dmaven.repo.local="$folder/repository" \
    -Dgroups=absent test >&2
  cp $example/pom.xml "$folder"
}

# One folder for each, since they need different versions of some libraries.
install_conda_packages() {
  local package folder
  for package; do
    folder=$PWD/build/newest/${package%=*}
    [[ -d $folder/bin ]] && continue
    command -v micromamba >/dev/null ||
      refuse "put micromamba in PATH, which installs $package from conda-forge"
    micromamba create --yes --quiet --prefix "$folder" --override-channels \
      --channel conda-forge "$package" >&2
  done
}

install_valkey() {
  install_conda_packages valkey-server=9
}

use_newest_servers() {
  local prefix=$PWD/build/newest
  install_conda_packages postgresql=18 rabbitmq-server=4 mysql-server=8
  export POSTRIDER_POSTGRES_BIN=$prefix/postgresql/bin POSTRIDER_MYSQL_BIN=$prefix/mysql-server/bin
  export POSTRIDER_RABBITMQ_BIN=$prefix/rabbitmq-server/bin
  unset POSTRIDER_TEST_POSTGRES POSTRIDER_TEST_AMQP POSTRIDER_TEST_MYSQL
}

run_test() {
  local markers=() arguments=() sanitizers='' newest=false
  while (($#)); do
    case "$1 ${2:-}" in
      "--quick "*) markers+=("not slow") ;;
      "--newest "*) newest=true markers+=(adapters) ;;
      "--sanitize address") sanitizers=address,undefined markers+=("not memory") && shift ;;
      "--sanitize thread") sanitizers=thread markers+=(threaded) && shift ;;
      --sanitize*) refuse "write --sanitize address, or --sanitize thread" ;;
      *) arguments+=("$1") ;;
    esac
    shift
  done

  require_packages "${test_packages[@]}"
  install_python_tools
  install_valkey
  install_conda_packages geckodriver=0.37  # Debian has Firefox, but not its driver.
  install_jars kafka artemis elasticmq sdks
  install_npm_packages scripts/language-packages.txt build/languages
  # Django needs newer drivers than Debian's, which all other tests use.
  install_pip_packages scripts/framework-packages.txt build/languages/python
  install_spring_example
  (cd examples/languages/go && go build -buildvcs=false -o "$OLDPWD/build/languages/" ./...)
  if $newest; then use_newest_servers; else markers+=("not newest"); fi
  if [[ $sanitizers ]]; then
    POSTRIDER_BUILD_DIR+=/${sanitizers%,*}
    configure -DPOSTRIDER_BUILD_TESTS=ON -DPOSTRIDER_SANITIZE="$sanitizers" \
      -DCMAKE_CXX_FLAGS_RELEASE="-O1 -g1"
    export UBSAN_OPTIONS=print_stacktrace=1 TSAN_OPTIONS=halt_on_error=1
  else
    configure -DPOSTRIDER_BUILD_TESTS=ON
  fi
  build

  local selection
  printf -v selection '%s and ' "${markers[@]}"
  # Most tests wait more than they compute. "loadgroup" deals them out one at a time.
  exec "$python" -m tools.harness.with_servers --brokers build/venv/bin/python -m pytest \
    --numprocesses=4 --dist=loadgroup -m "${selection% and }" "${arguments[@]}"
}
