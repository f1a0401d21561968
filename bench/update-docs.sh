#!/usr/bin/env bash
# update-docs.sh [RESULTS.json]: rewrites the figures in docs/benchmarks.md, and its chart, from the
# samples of a run (by default the last `./dev bench`).
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=${SMELT_BUILD_DIR:-$root/build}
results=${1:-$build/bench/results.json}
page=$root/docs/benchmarks.md
marker='<!-- bench/update-docs.sh writes all that follows. -->'

# The report's rankings, and more of libsodium, which gives the headline figure. Headings go one
# level down.
summary() {
  sed '/^<details>/,/^<\/details>/d' | awk '
    /^## / { group = $2; keep = $0 !~ /^## (Compiling ahead of time|Not measured)$/ }
    /^### / {
      keep = /^### (Ranking|Left out)/ ||
        group == "libsodium" && /^### (Runtime by build|.* worst programs against portable)$/
    }
    keep { sub(/^#/, "##"); print }' | cat -s
}

grep -qxF "$marker" "$page" || { echo "error: $page has lost the line $marker" >&2 && exit 1; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"${SMELT:-$build/bin/smelt}" bench --load "$results" --markdown "$work/report.md" \
  --svg "$root/docs/benchmarks.svg" >/dev/null
{
  sed "\\|^$marker\$|q" "$page"
  printf '\n![The ranking of the runtimes](benchmarks.svg)\n\n'
  summary <"$work/report.md"
} >"$work/page.md"
cp "$work/page.md" "$page"
