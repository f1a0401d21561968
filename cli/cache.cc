// smelt cache: shows what the cache holds, or empties it.
#include "targets/cache.h"

#include <fmt/format.h>

#include <string>
#include <vector>

#include "cli/commands.h"
#include "support/error.h"
#include "support/file.h"
#include "support/temp_dir.h"
#include "support/text.h"

namespace smelt::cli {

int cache_command(Parser& parser) {
  bool clear = false;
  parser.flag("--clear", "The same as `clear`", clear);
  const std::vector<std::string> operands = parser.parse("[show | clear]");
  const std::string action = operands.empty() ? "show" : join_words(operands);
  if (action != "show" && action != "clear") {
    throw UsageError(fmt::format("expected show or clear, not {}", action));
  }

  const fs::path root = targets::Cache::default_root();
  const targets::Cache cache(root);
  const targets::CacheUsage usage = cache.usage();
  if (clear || action == "clear") {
    cache.trim(0);
    remove_abandoned(temporary_root());
    // Removing an entry is allowed to fail quietly elsewhere.
    if (cache.usage().bytes >= usage.bytes && usage.bytes > 0) {
      throw Error(root.native() + ": cannot remove the cache's entries");
    }
    write_standard_output(
        fmt::format("Removed {} from {}\n", format_size(usage.bytes), root.native()));
  } else {
    write_standard_output(
        fmt::format("directory  {}\nprograms   {}\nobjects    {}\n"
                    "size       {}\nlimit      {}\n",
                    root.native(), usage.programs, usage.objects, format_size(usage.bytes),
                    format_size(targets::Cache::size_limit())));
  }
  return 0;
}

}  // namespace smelt::cli
