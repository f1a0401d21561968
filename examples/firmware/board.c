// Starts a Cortex-M. It prints and exits through the debugger, which QEMU stands in for.
#include "board.h"

#include <stdint.h>

enum { WRITE_TEXT = 0x04, EXIT = 0x18, SUCCESS = 0x20026, FAILURE = 0x20023 };

__attribute__((aligned(16), section(".stack"))) char board_stack[8192];
extern char data_image[], data_start[], data_end[], bss_end[];  // from board.ld

int main(void);

static void ask_debugger(uintptr_t request, uintptr_t argument) {
  __asm__ volatile("mov r0, %0; mov r1, %1; bkpt 0xab" ::"r"(request), "r"(argument)
                   : "r0", "r1", "memory");
}

void board_print(const char* text) { ask_debugger(WRITE_TEXT, (uintptr_t)text); }

static void on_fault(void) { ask_debugger(EXIT, FAILURE); }

void board_reset(void) {
  __builtin_memcpy(data_start, data_image, (uintptr_t)data_end - (uintptr_t)data_start);
  __builtin_memset(data_end, 0, (uintptr_t)bss_end - (uintptr_t)data_end);
  ask_debugger(EXIT, main() == 0 ? SUCCESS : FAILURE);
}

__attribute__((used, section(".vectors"))) static const struct {
  char* stack_top;
  void (*handlers[3])(void);
} vectors = {board_stack + sizeof board_stack, {board_reset, on_fault, on_fault}};
