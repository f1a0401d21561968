// Asks the processor, or the kernel, which extensions there are. Like the rest of the runtime, this
// is compiled for the target's baseline.
#include "wasi/system.h"

#include <smelt/cpu.h>
#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__linux__)
#include <setjmp.h>
#include <signal.h>
#include <sys/auxv.h>
#endif

#include "finish.h"
#include "wasi/line.h"

typedef struct cpu_words {
  bool wanted[SMELT_CPU_WORD_COUNT];
  uint64_t bits[SMELT_CPU_WORD_COUNT];
} cpu_words;

#if defined(__x86_64__)

enum { AVX_STATE = 0x6, AVX512_STATE = 0xe6, APX_STATE = 1 << 19, AVX10 = 1 << 19, APX = 1 << 21 };

typedef struct registers {
  unsigned a, b, c, d;
} registers;

static registers cpuid(unsigned leaf, unsigned subleaf) {
  registers r;
  __cpuid_count(leaf, subleaf, r.a, r.b, r.c, r.d);
  return r;
}

// The kinds of register that the kernel saves.
static unsigned saved_state(registers basic) {
  if (!(basic.c & bit_OSXSAVE)) return 0;
  registers r;
  __asm__("xgetbv" : "=a"(r.a), "=d"(r.d) : "c"(0));
#ifdef __APPLE__
  if ((r.a & AVX_STATE) == AVX_STATE) r.a |= AVX512_STATE;  // turned on at its first use
#endif
  return r.a;
}

// A virtual machine traps each CPUID, so no leaf is read twice, and the rare ones only if wanted.
static void read_words(cpu_words* words) {
  uint64_t* bits = words->bits;
  registers basic = cpuid(1, 0);
  unsigned state = saved_state(basic);
  bits[SMELT_CPU_LEAF_1_ECX] = (state & AVX_STATE) == AVX_STATE ? basic.c : basic.c & ~bit_AVX;
  bits[SMELT_CPU_EXTENDED_ECX] = cpuid(0x80000001, 0).c;

  if (cpuid(0, 0).a < 7) return;
  registers first = cpuid(7, 0);
  if ((state & AVX512_STATE) != AVX512_STATE) first.b &= ~bit_AVX512F;
  bits[SMELT_CPU_LEAF_7_EBX] = first.b;
  bits[SMELT_CPU_LEAF_7_ECX] = first.c;
  bits[SMELT_CPU_LEAF_7_EDX] = first.d;

  const bool* wanted = words->wanted;
  if (first.a < 1 || !(wanted[SMELT_CPU_LEAF_7_1_EAX] || wanted[SMELT_CPU_LEAF_7_1_EDX] ||
                       wanted[SMELT_CPU_AVX10_VERSIONS])) {
    return;
  }
  registers second = cpuid(7, 1);
  bits[SMELT_CPU_LEAF_7_1_EAX] = second.a;
  bits[SMELT_CPU_LEAF_7_1_EDX] = state & APX_STATE ? second.d : second.d & ~APX;
  if (wanted[SMELT_CPU_AVX10_VERSIONS] && (second.d & AVX10)) {
    unsigned version = cpuid(0x24, 0).b & 0xff;
    bits[SMELT_CPU_AVX10_VERSIONS] = version < 63 ? (UINT64_C(2) << version) - 1 : UINT64_MAX;
  }
}

#elif defined(__linux__)

#ifdef __riscv

static sigjmp_buf refused;

static void on_illegal_instruction(int number) { siglongjmp(refused, number); }

// Linux reports these only since 6.5. Each instruction has the zero register for all its operands.
static uint64_t try_instructions(void) {
  struct sigaction action = {.sa_handler = on_illegal_instruction};
  struct sigaction previous;
  sigaction(SIGILL, &action, &previous);
  sigset_t only_illegal;
  sigset_t blocked;
  sigemptyset(&only_illegal);
  sigaddset(&only_illegal, SIGILL);
  sigprocmask(SIG_UNBLOCK, &only_illegal, &blocked);
  volatile uint64_t found = 0;
#define TRY(bit, encoding)                             \
  if (sigsetjmp(refused, 1) == 0) {                    \
    __asm__ volatile(".insn " #encoding ::: "memory"); \
    found |= 1 << (bit);                               \
  }
  TRY(0, 0x20002033)  // sh1add
  TRY(1, 0x60001013)  // clz
  TRY(2, 0x28001033)  // bset
  TRY(3, 0x0e005033)  // czero.eqz
  sigprocmask(SIG_SETMASK, &blocked, NULL);
  sigaction(SIGILL, &previous, NULL);
  return found;
}

#endif

static void read_words(cpu_words* words) {
  words->bits[SMELT_CPU_HWCAP] = getauxval(AT_HWCAP);
  words->bits[SMELT_CPU_HWCAP2] = getauxval(AT_HWCAP2);
#ifdef __riscv
  if (words->wanted[SMELT_CPU_RISCV_TRIED]) words->bits[SMELT_CPU_RISCV_TRIED] = try_instructions();
#endif
}

#else

static void read_words(cpu_words* words) { (void)words; }

#endif

void smelt_cpu_require(const smelt_cpu_extension* extensions, size_t count) {
  cpu_words words = {0};
  for (size_t i = 0; i < count; i++) words.wanted[extensions[i].word] = true;
  read_words(&words);
  smelt_line missing = {0};
  for (size_t i = 0; i < count; i++) {
    if (words.bits[extensions[i].word] >> extensions[i].bit & 1) continue;
    smelt_line_add(&missing, "%s%s", missing.text[0] ? ", " : "", extensions[i].name);
  }
  if (!missing.text[0]) return;
  smelt_runner_fail(RUNNER_EXIT_FAILURE,
                    "this processor lacks instructions that the program was built with: %s; build "
                    "it with --cpu baseline, or another that `smelt targets` lists",
                    missing.text);
}
