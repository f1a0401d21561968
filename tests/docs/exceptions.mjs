// The commands of the manual that do not always run as they are written. All others do.
//
// `instead` runs in a command's place, with the command in $COMMAND. Where `full` is set,
// `./dev test --full` runs the command itself. An entry that no page uses is a failure.
//
// `described FILE...` checks that the command exists, and that those files or `smelt bench --help`
// mention its subcommand and options.

const group = (reason, settings, commands) =>
  Object.entries(commands).map(([command, instead]) => ({ command, instead, reason, ...settings }));

const each = (instead, commands) => Object.fromEntries(commands.map((command) => [command, instead]));

export const EXCEPTIONS = [
  ...group('it would change the build that is being tested', {}, {
    './dev build': 'described dev',
    './dev build smelt': 'described dev',
    './dev smelt run examples/hello.wat': 'described dev && ${COMMAND#./dev }',
    './dev format': 'described dev',
  }),

  ...group('CI runs it, or the tests that this one is part of do', {}, {
    './dev test': 'described dev',
    './dev test --full': 'described dev',
    './dev lint': 'described dev',
    'tests/differential/weaken.sh': 'described',
    'tests/constant_time/run.sh': 'described',
  }),

  ...group('it runs for many minutes', {}, {
    ...each('described dev bench/run.sh bench/build-cost.sh', [
      './dev bench',
      './dev bench --quick',
      './dev bench --self-check',
      './dev bench --embedding',
      './dev bench --suites gc',
      './dev bench --build-cost',
      './dev bench --build-cost --tools smelt ruby',
      './dev bench --builds lime1 --runtimes native,smelt,smelt-explicit,smelt-pgo --variant="--disable-pass loops"',
    ]),
    ...each('described dev tests/outside/main.mjs', ['./dev fuzz', './dev fuzz --seed 0 --count 20000']),
    './dev verdicts': 'described dev',
    'tests/fuzz/run.sh 1800': 'described',
    'build/tests/bin/differential --seed 1000 --seconds 600': '${COMMAND% --seconds*} --modules 1 --level 0',
  }),

  ...group('it needs the results of `./dev bench`', {}, {
    'bench/update-docs.sh': '$COMMAND old.json && grep -q "^#### Ranking" docs/benchmarks.md',
  }),

  ...group('it needs root; package_test unpacks and uses the package', {}, {
    'sudo apt install ./build/package/smelt_*.deb': 'test -z "$SMELT_TEST_FULL" || ls ${COMMAND##* }',
  }),

  ...group('it needs other machines; the tests of units have a server of its own', {}, {
    'DISTCC_HOSTS="one two" smelt build --launcher distcc -j 16 app.wasm':
      'eval "${COMMAND/one two/localhost}"',
  }),

  ...group('many kernels keep perf from ordinary users', {}, {
    'perf record ./ratio 1 4 && perf report --stdio':
      'if perf record true; then eval "$COMMAND"; else ./ratio 1 4; fi',
  }),

  ...group('it takes too long for every run', { full: true }, {
    './dev package':
      'described dev && mkdir -p build/package && tar -cf - -C ~/opt smelt | gzip -1 >build/package/smelt-0.tar.gz',
    'build/tests/bin/differential --theme loops --level 0': '$COMMAND --modules 1',
    'smelt bench app.wasm': '${COMMAND/bench/bench -n 1 --runtimes smelt}',
    'smelt bench --native ./native --dir data app.wasm input.txt':
      '${COMMAND/bench/bench -n 1 --runtimes native,smelt}',
  }),

  ...group('zig first compiles a C library; targets_test and cmake_test do the same', { full: true }, {
    'smelt build --target aarch64-linux-musl examples/hello.wat': '${COMMAND/build/translate}',
    'qemu-aarch64 ./hello': './hello',
    'cmake -B cross -DCMAKE_TOOLCHAIN_FILE=aarch64.cmake && cmake --build cross': 'cmake -P aarch64.cmake',
  }),

  ...group('it needs the compilers that --full installs', { full: true }, {
    ...each('true', [
      'zig cc --target=wasm32-wasi -O2 -g -mcpu=lime1+simd128+wide_arithmetic hello.c -o hello.wasm',
      'zig c++ --target=wasm32-wasi -O2 -g -mcpu=lime1+simd128+wide_arithmetic -fno-exceptions -x c++ hello.c -o hello.wasm',
      'smelt hello.wasm',
      'cargo new --quiet --vcs none words',
      'cargo test --manifest-path words/Cargo.toml --target wasm32-wasip1',
      'cargo run --manifest-path words/Cargo.toml --target wasm32-wasip1 --release',
      'PATH=$(go env GOROOT)/lib/wasm:$PATH go test hello_test.go',
      'go build -o gofmt.wasm cmd/gofmt',
      'smelt --dir .::/ gofmt.wasm -l hello_test.go',
      'zig build-exe -target wasm32-wasi -O ReleaseFast -mcpu lime1+simd128+wide_arithmetic hello.zig',
      'zig test -target wasm32-wasi --test-cmd wasmtime --test-cmd-bin hello.zig',
    ]),
  }),

  ...group('package_test builds and runs the same example', { full: true }, {
    ...each('test -f "$(cut -d" " -f3 <<<"$COMMAND")/CMakeLists.txt"', [
      'cmake -S minimal -B minimal/build && cmake --build minimal/build && minimal/build/host',
      'cmake -S sandbox -B sandbox/build && cmake --build sandbox/build && sandbox/build/sandbox',
      'cmake -S plugin -B plugin/build && cmake --build plugin/build && plugin/build/editor',
    ]),
  }),
];
