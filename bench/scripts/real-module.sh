#!/usr/bin/env bash
# real-module.sh RECIPE NAME BUILD...: builds one real program, once, and prints the folder that has
# its BUILD/NAME.wasm or native/NAME. The status is 3 if its source or its compiler cannot be had.
#
# The file real-RECIPE.sh defines three functions:
#   fetch                 gets the source and the compiler
#   identity              prints all that decides the module's bytes
#   build_module FOLDER   leaves the module for $build there, or nothing if that build cannot have it
set -euo pipefail
scripts=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=bench/scripts/common.sh
source "$scripts/common.sh"
# shellcheck source=bench/scripts/packages.sh
source "$scripts/packages.sh"
# shellcheck source=/dev/null
source "$scripts/real-$1.sh"

name=$2
# shellcheck disable=SC2034 # Read by the recipes.
guests=$(cd "$scripts/../guests" && pwd) unavailable=3

# write_native FILE COMMAND...: a native build that only starts a program that is installed.
write_native() {
  printf '#!/usr/bin/env bash\nexec %s\n' "$(printf '%q ' "${@:2}")" >"$1"
  chmod +x "$1"
}

fetch
folder=$tools/bench/real-module/$name/$(identity | digest)
for build in "${@:3}"; do once "$folder/$build" build_module >&2; done
echo "$folder"
