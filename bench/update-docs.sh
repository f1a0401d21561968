#!/usr/bin/env bash
# update-docs.sh [RESULTS.json...]: rewrites the results in docs/benchmarks.md, its chart, and the
# README's "Speed" section. They come from the samples of these runs alone, by default the last
# `./dev bench`. The chart is of the first run's first group.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=${SMELT_BUILD_DIR:-$root/build}
(($#)) || set -- "$build/bench/results.json"
page=$root/docs/benchmarks.md
readme=$root/README.md
marker='<!-- bench/update-docs.sh writes all that follows. -->'
# These give no headline figure. The first three were written for this project, and few peers compile
# the last in reasonable time.
own_groups='compute|system|start-up|large'

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
reports=()

# join_tables HEADING SKIPPED_GROUPS COLUMN...: prints the reports' tables under HEADING as one, with
# these columns. A report leaves out a column that it has nothing for, so they are found by name. A
# name that ends in ":" is aligned right.
join_tables() {
  local IFS='|'
  awk -F ' ?[|] ?' -v heading="$1" -v skipped="^($2)\$" -v wanted="${*:3}" '
    BEGIN {
      count = split(wanted, names, "|")
      for (i = 1; i <= count; i++) {
        rule = rule (sub(/:$/, "", names[i]) ? "--:|" : "---|")
        header = header " " names[i] " |"
      }
    }
    /^#/ { sub(/^#+ /, ""); inside = $0 == heading; row = 0; next }
    /^<details>/ { inside = 0 }
    !inside || !/^[|]/ { next }
    ++row == 1 { split("", column); for (i = 2; i < NF; i++) column[$i] = i }
    row > 2 && $2 !~ skipped {
      if (!printed++) print "|" header "\n|" rule
      line = "|"
      for (i = 1; i <= count; i++) line = line " " (names[i] in column ? $(column[names[i]]) : "") " |"
      print line
    }' "${reports[@]}"
}

# summary SKIPPED_GROUPS: prints the means, then the best and the worst programs.
summary() {
  local spots
  join_tables Summary "$1" group programs: build 'over native:' 'best peer' 'over that peer:'
  spots=$(join_tables 'Strong and weak spots' "$1" \
    group 'best against that peer' 'worst against it' 'worst against native')
  [[ -z $spots ]] || printf '\n%s\n\n%s\n' \
    'A mean hides the spread. These are the programs at each end, on the best build:' "$spots"
}

# Prints a sentence for each program that was measured but is in no mean.
uncounted() {
  join_tables 'Left out of the means' '' program 'smelt over native' reason |
    awk -F ' ?[|] ?' 'NR > 2 && $3 != "" { print "`" $2 "`, at " $3 ", is in no mean: " $4 "." }'
}

# Prints the processors that the runs were on.
processors() {
  awk -F '; |, ' '/^## Run$/ { getline; getline; if (!seen[$2]++) printf "%s%s", n++ ? " and " : "", $2 }' \
    "${reports[@]}"
}

# Prints each run's rankings, and more of the groups that give headline figures. Headings go one
# level down.
details() {
  awk -v own="^($own_groups)\$" '
    /^## / { group = $2; keep = $0 !~ /^## (Compiling ahead of time|Not measured|Summary|Verdict)$/ }
    /^### / {
      keep = /^### (Ranking|Left out)/ ||
        group !~ own && /^### (Runtime by build|.* worst programs against (portable|native))$/
    }
    /^<details>/ { keep = group == "real" }
    FNR == 1 { print "" }
    keep { sub(/^#/, "##"); print }' "${reports[@]}"
}

write_page() {
  sed "\\|^$marker\$|q" "$page"
  printf '\n%s\n\n' "This is smelt's time over that of native code and of the best other runtime."
  summary ''
  printf '\n![The ranking of the runtimes](benchmarks.svg)\n'
  details
}

write_readme() {
  sed '/^## Speed$/q' "$readme"
  printf '\n<!-- bench/update-docs.sh writes this section. -->\n\n'
  echo "This is smelt's time over that of native code, and over that of the best other runtime that was" \
    "measured, so lower is better. Each figure is a geometric mean, measured on $(processors)." | fmt -w 100
  echo
  summary "$own_groups"
  echo
  {
    uncounted
    echo '[Benchmarks](docs/benchmarks.md) has the programs, the method and every runtime.'
  } | fmt -s -w 100
  echo
  sed '1,/^## Speed$/d' "$readme" | sed -n '/^## /,$p'
}

require_line() { grep -qxF "$1" "$2" || { echo "error: $2 has lost the line $1" >&2 && exit 1; }; }

require_line "$marker" "$page"
for results in "$@"; do
  name=$work/${#reports[@]}
  "${SMELT:-$build/bin/smelt}" bench --load "$results" --markdown "$name.md" --svg "$name.svg" >/dev/null
  reports+=("$name.md")
done
if [[ -n $(summary "$own_groups") ]]; then
  require_line '## Speed' "$readme"
  write_readme >"$work/readme.md"
  cp "$work/readme.md" "$readme"
fi
write_page | cat -s | sed '${/^$/d}' >"$work/page.md"
cp "$work/page.md" "$page"
cp "$work/0.svg" "$root/docs/benchmarks.svg"
