#!/usr/bin/env bash
# weaken.sh [--check] [PASS...]: shows that the differential tester can fail. For each optional pass
# it weakens one guard in a scratch copy of the source, links a tester with that copy, and expects a
# failure. --check only sees that each patch applies, and that no pass is without one.
# Run `./dev build` first.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=${SMELT_BUILD_DIR:-$root/build}
tester=$build/tests/bin/differential
ninja=$(sed -n 's/^CMAKE_MAKE_PROGRAM:[A-Z]*=//p' "$build/CMakeCache.txt")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
check_only=false
if [[ ${1:-} == --check ]]; then
  check_only=true
  shift
fi
wanted=" $* " passed=0 failed=0
tried=" cold giants branches " # which change no code, and so have no guard

# The command that builds a target.
command_for() { "$ninja" -C "$build" -t commands -s "$1"; }

fail() {
  echo "FAILED $1"
  failed=$((failed + 1))
}

# try_script PASS SCRIPT NEW: wabt's interpreter has no GC, so a script stands in for the tester.
try_script() {
  local link
  link=$(command_for bin/smelt)
  mkdir -p "$work/bin"
  ln -sf "$build/share" "$build/lib" "$work/"
  (cd "$build" && eval "${link/-o bin\/smelt/-o $work/bin/smelt $work/weak.o}")
  if PATH=$build/bin:$PATH XDG_CACHE_HOME=$work/cache "$work/bin/smelt" wast "$2" >"$work/log" ||
    ! grep -q ': expected' "$work/log"; then
    fail "$1: $2 missed \`$3\`"
  else
    echo "caught in $1: $(head -n 1 "$work/log")"
    passed=$((passed + 1))
  fi
}

# weaken PASS THEME OLD NEW
weaken() {
  local pass=$1 theme=$2 old=$3 new=$4 places file source compile link
  tried+="$pass "
  [[ $wanted == "  " || $wanted == *" $pass "* ]] || return 0
  mapfile -t places < <(cd "$root/translator" && grep -rFo --include='*.cc' -e "$old" passes)
  if ((${#places[@]} != 1)); then
    fail "$pass: translator/passes has \`$old\` in ${#places[@]} places, not in one"
    return
  fi
  if $check_only; then
    passed=$((passed + 1))
    return
  fi
  file=${places[0]%%:*}
  source=$(<"$root/translator/$file")
  printf '%s\n' "${source/"$old"/"$new"}" >"$work/weak.cc"
  # The verifier would refuse a wrong mark before the tester could run it.
  cat >>"$work/weak.cc" <<'EOF'
#include "translator/analysis/marks.h"
smelt::ir::Index smelt::analysis::find_unproved_mark(const ir::Module&, ir::Index, const Flow&) {
  return ir::kNone;
}
EOF

  compile=$(command_for "translator/CMakeFiles/smelt_translator.dir/$file.o")
  if ! (cd "$build" && eval "${compile%% -MD *} -w -c $work/weak.cc -o $work/weak.o"); then
    fail "$pass: $file does not compile with \`$new\`"
    return
  fi

  # An object that is named before the archives takes the place of their member.
  if [[ $theme == *.wast ]]; then
    try_script "$pass" "$root/$theme" "$new"
    return
  fi
  link=$(command_for tests/bin/differential)
  (cd "$build" && eval "${link/-o tests\/bin\/differential/-o $work/differential $work/weak.o}")

  # Only a difference counts, not C that fails to compile, and only if the patch is its cause.
  "$work/differential" --theme "$theme" --level 0 --modules 64 --failures 1 >"$work/log" || true
  if ! [[ $(grep -m1 ', under ' "$work/log") =~ ^FAILED\ seed\ ([0-9]+):\ (.*) ]]; then
    fail "$pass: the tester missed \`$new\`"
  elif ! "$tester" --theme "$theme" --level 0 --seed "${BASH_REMATCH[1]}" --modules 1 >"$work/log"; then
    fail "$pass: seed ${BASH_REMATCH[1]} fails without the patch too"
  else
    echo "caught in $pass, by seed ${BASH_REMATCH[1]}: ${BASH_REMATCH[2]}"
    passed=$((passed + 1))
  fi
}

# shellcheck source=tests/differential/weakenings.sh
source "$root/tests/differential/weakenings.sh"

optional=$("$tester" --list passes)
for pass in $optional "$@"; do
  [[ $tried == *" $pass "* ]] || fail "$pass: weakenings.sh has no patch for it"
done
echo "$passed passed, $failed failed, 0 skipped"
((failed == 0))
