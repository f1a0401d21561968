// The main() of the executables that `smelt build` and `smelt run` make. The generated part is:
//
//   #include <smelt/runner.h>
//   extern const smelt_module wasm_module;
//   static const char* const options[] = {"--dir", "data", "--trace-wasi", 0};
//   int main(int argc, char** argv) { return smelt_runner_main(&wasm_module, options, argc, argv);
//   }
//
// Run options (runner/options.def) travel as words: a name, then its value if it takes one. The
// runner reads those built in, then those in the variable SMELT_OPTIONS. The command line is all
// the guest's. `smelt run` builds none in and always sets the variable, so that one cached
// executable serves every set of options.
//
// The runner provides the functions in wasi/functions.def, and any imported memory.
#ifndef SMELT_RUNNER_H
#define SMELT_RUNNER_H

#include <smelt/rt.h>

#ifdef __cplusplus
extern "C" {
#endif

// Holds words separated by white space, quoted as in a shell with '...', "..." and backslashes.
// Nothing is expanded.
#define SMELT_OPTIONS_VARIABLE "SMELT_OPTIONS"

// Runs the module and returns the process's exit status. `options` ends with a null, or is null.
int smelt_runner_main(const smelt_module* module, const char* const* options, int argc,
                      char** argv);

// A module whose exports later ones import under its name.
typedef struct smelt_preload {
  const char* name;
  const smelt_module* module;
} smelt_preload;

// The same, after instantiating the preloads in order. They end with one of nulls.
int smelt_runner_main_linked(const smelt_module* module, const smelt_preload* preloads,
                             const char* const* options, int argc, char** argv);

// A program that counts for a profile keeps its counters in the file that this variable names. So
// they are there however the program ends. They fill whole pages, of any size.
#define SMELT_COUNTERS_VARIABLE "SMELT_COUNTERS_FILE"
#define SMELT_COUNTERS(name, count) \
  __attribute__((aligned(65536))) uint64_t name[((count) + 8191) / 8192 * 8192]
void smelt_runner_share_counters(void* counters, size_t size);

// Checks the spelling of run options, which end with a null, and opens nothing. Returns false with
// the reason in `message` if they are wrong.
bool smelt_runner_check_options(const char* const* options, char* message, size_t message_size);

#ifdef __cplusplus
}
#endif

#endif
