# shellcheck shell=bash
# Sourced by the shell that runs a page, in an empty folder. It lays out what the manual's commands
# take for granted. ROOT is the checkout.

lay_out() {
  cp -r "$ROOT"/{examples,docs} "$ROOT"/tests/docs/fixtures/* "$ROOT"/examples/minimal/{calc.wat,host.c} .
  rm -rf examples/*/build
  mkdir -p bench build/tests data output
  cp "$ROOT/bench/update-docs.sh" bench/
  ln -s "$ROOT/tests" .
  ln -s "$(dirname "$SMELT")" "$SMELT_BUILD_DIR/cmake_install.cmake" build/
  ln -s "$SMELT_BUILD_DIR/tests/bin" build/tests/
  if [[ -n $SMELT_TEST_FULL ]]; then
    ln -s "$SMELT_BUILD_DIR/package" build/
    # shellcheck disable=SC2016 # the script expands these
    printf '#!/bin/sh\nexec "$ROOT/dev" "$@"\n' >dev
    chmod +x dev
  fi
  echo "some input" | tee input.txt >data/input.txt
  # smelt tells text from binary by the content, so text will do where there is no assembler.
  local name
  for name in app calc m; do wat2wasm $name.wat -o $name.wasm 2>/dev/null || cp $name.wat $name.wasm; done
  cp app.wasm untrusted.wasm
}

# described FILE...: see exceptions.mjs.
described() {
  local words word text
  read -ra words <<<"${COMMAND//=\"*\"/}"
  [[ -x $ROOT/${words[0]} ]] || { echo "there is no ${words[0]}" && return 1; }
  (($# > 0)) || return 0
  text=$(cd "$ROOT" && cat "$@" && smelt bench --help)
  for word in "${words[@]:1}"; do
    [[ $word == -* || $word == "${words[1]}" ]] || continue
    grep -qE -- " $word( |\$)" <<<"$text" || { echo "nothing describes $word" && return 1; }
  done
}

# run_sample NAME: builds and runs fixtures/NAME.c, which includes the sample.
run_sample() {
  smelt build --lib static app.wasm &&
    cc -Wall -Werror -I. "$1.c" libapp.a -pthread -lm -o sample && ./sample
}

# Records the last command's status in a file, and leaves it in $? for the next.
record_status() {
  local status=$?
  echo $status >"$1"
  return $status
}
