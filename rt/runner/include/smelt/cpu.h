// The check that an executable makes before main(): does this processor have the instructions that
// the module was compiled with? smelt generates the list from targets/extensions.def.
#ifndef SMELT_CPU_H
#define SMELT_CPU_H

#include <stddef.h>

// Where a processor's features are listed, one to a bit.
typedef enum smelt_cpu_word {
  // From CPUID, less the extensions whose registers the kernel does not save.
  SMELT_CPU_LEAF_1_ECX,
  SMELT_CPU_LEAF_7_EBX,
  SMELT_CPU_LEAF_7_ECX,
  SMELT_CPU_LEAF_7_EDX,
  SMELT_CPU_LEAF_7_1_EAX,
  SMELT_CPU_LEAF_7_1_EDX,
  SMELT_CPU_EXTENDED_ECX,
  SMELT_CPU_AVX10_VERSIONS,  // bit N is set for version N or a later one
  // From Linux's auxiliary vector.
  SMELT_CPU_HWCAP,
  SMELT_CPU_HWCAP2,
  // From trying one instruction each of Zba, Zbb, Zbs and Zicond.
  SMELT_CPU_RISCV_TRIED,
  SMELT_CPU_WORD_COUNT,
} smelt_cpu_word;

typedef struct smelt_cpu_extension {
  char name[24];  // a pointer would cost each executable a relocation
  smelt_cpu_word word;
  unsigned bit;
} smelt_cpu_extension;

// Names those that are missing on standard error and exits with status 1, if any are.
void smelt_cpu_require(const smelt_cpu_extension* extensions, size_t count);

#endif
