// A host that maps a memory itself. With WASM_RT_SKIP_SIGNAL_RECOVERY it handles the faults too.
#include "mapped.h"

#include <signal.h>
#include <sys/mman.h>

#include "show.h"

static wasm_rt_memory_t memory;

wasm_rt_memory_t* w2c_env_memory(struct w2c_env* env) { return &memory; }

void on_fault(int number) { wasm_rt_trap(WASM_RT_TRAP_UNALIGNED); }

int main(void) {
#ifdef WASM_RT_SKIP_SIGNAL_RECOVERY
  signal(SIGSEGV, on_fault);
#endif
  wasm_rt_init();
  for (int round = 0; round < 2; ++round) {
    memset(&memory, 0x55, sizeof memory);
    memory.data = mmap(NULL, 8ULL << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(memory.data, 65536, PROT_READ | PROT_WRITE);
    memory.size = memory.page_size = 65536;
    memory.pages = 1;
    memory.max_pages = 3;
    memory.is64 = false;
    memory.data[0] = 42;

    static w2c_mapped first, second;
    wasm2c_mapped_instantiate(&first, NULL);
    wasm2c_mapped_instantiate(&second, NULL);
    SHOW(w2c_mapped_load(&first, 0));
    SHOW(w2c_mapped_load(&first, 65536));
    SHOW(w2c_mapped_grow(&first, 1));
    SHOW(wasm_rt_grow_memory(&memory, 1));
    SHOW(w2c_mapped_grow(&second, 1));
    wasm2c_mapped_free(&first);
    SHOW(memory.pages);
    SHOW(w2c_mapped_load(&second, 131072));
    SHOW(w2c_mapped_load(&second, 196608));
    wasm2c_mapped_free(&second);
    munmap(memory.data, 8ULL << 30);
  }
  return 0;
}
