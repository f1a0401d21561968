#!/usr/bin/env bash
# `./dev lint` and `./dev format`, on the files named or on all. ./dev sets the SMELT variables.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
mode=$1
shift

if (($# > 0)); then
  mapfile -t files < <(realpath -e -- "$@")
  ((${#files[@]} == $#)) || exit 2
else
  mapfile -t files < <(find "$root" \( -path "$root/build*" -o -path "$SMELT_BUILD_DIR" \
    -o -path "$root/examples/*/build" -o -path "$root/.git" -o -path "$root/.cache" \) \
    -prune -o -type f -print | sort)
fi

sources=() compiled=() scripts=() javascript=()
for file in "${files[@]}"; do
  case $file in
    *.c | *.cc | *.h) sources+=("$file") ;;
    *.mjs) javascript+=("$file") ;;
    *.sh | "$root/dev" | "$root/.ci/run") scripts+=("$file") ;;
  esac
  if [[ $file == *.c || $file == *.cc ]] &&
    grep -qF "\"file\": \"$file\"" "$SMELT_BUILD_DIR/compile_commands.json"; then
    compiled+=("$file")
  fi
done

if [[ $mode == format ]]; then
  ((${#sources[@]} == 0)) || clang-format -i "${sources[@]}"
  exit
fi

status=0
((${#sources[@]} == 0)) || clang-format --dry-run --Werror "${sources[@]}" || status=1
((${#scripts[@]} == 0)) || shellcheck -x --source-path=SCRIPTDIR "${scripts[@]}" || status=1
((${#javascript[@]} == 0)) || (cd "$root" && biome lint --error-on-warnings "${javascript[@]}") ||
  status=1
if ((${#compiled[@]} > 0)); then
  printf '%s\0' "${compiled[@]}" |
    xargs -0 -n 1 -P "$SMELT_JOBS" clang-tidy --quiet -p "$SMELT_BUILD_DIR" || status=1
fi
((status != 0)) ||
  echo "lint: ${#sources[@]} sources and $((${#scripts[@]} + ${#javascript[@]})) scripts are clean"
exit "$status"
