// Which system and processor this is, and what follows from that for generated code. Only this
// header and the folders named `platform` ask for a system by its own macros.
//
// Exactly one of SMELT_POSIX, SMELT_WINDOWS and SMELT_FREESTANDING is defined. A build may define
// the last itself, to use nothing of a system that it has.
#ifndef SMELT_PLATFORM_H
#define SMELT_PLATFORM_H

#if defined(SMELT_FREESTANDING)
#elif defined(_WIN32)
#define SMELT_WINDOWS
#elif defined(__unix__) || defined(__APPLE__)
#define SMELT_POSIX
#else
#define SMELT_FREESTANDING
#endif

// A guest's memory is little-endian on every host. This converts an integer to or from that order.
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define SMELT_BIG_ENDIAN 1
#define SMELT_LITTLE_ENDIAN(bits, value) __builtin_bswap##bits(value)
#else
#define SMELT_BIG_ENDIAN 0
#define SMELT_LITTLE_ENDIAN(bits, value) (value)
#endif

// The convention that smelt's few lines of assembly are written for.
#if defined(__x86_64__) && !defined(__ILP32__) && defined(SMELT_POSIX) && !defined(__CYGWIN__)
#define SMELT_SYSTEM_V_X86_64
#endif

// Whether the runtime can turn a fault into a trap.
#if (defined(SMELT_WINDOWS) && defined(__x86_64__)) ||                                             \
    (defined(SMELT_POSIX) && (defined(__linux__) || defined(__APPLE__) || defined(__FreeBSD__)) && \
     (defined(__x86_64__) || defined(__AARCH64EL__))) ||                                           \
    (defined(SMELT_POSIX) && defined(__linux__) &&                                                 \
     (defined(__riscv) || defined(__arm__) || defined(__i386__) || defined(__s390x__) ||           \
      defined(__powerpc64__)))
#define SMELT_CATCHES_FAULTS 1
#else
#define SMELT_CATCHES_FAULTS 0
#endif
#define SMELT_HAS_GUARD_PAGES (SMELT_CATCHES_FAULTS && __SIZEOF_POINTER__ == 8)

// ---- Threads and stacks ----

// The reserve is what stays free at the end of a stack for host functions and for raising a trap.
// With a system it also holds the frames between two checks of the stack.
#ifdef SMELT_FREESTANDING
#define SMELT_THREAD_LOCAL
#ifndef SMELT_STACK_RESERVE
#define SMELT_STACK_RESERVE (1 << 10)
#endif
#define SMELT_LEAST_STACK_RESERVE SMELT_STACK_RESERVE
#else
#define SMELT_THREAD_LOCAL _Thread_local
#define SMELT_STACK_RESERVE (256 << 10)
#define SMELT_LEAST_STACK_RESERVE (112 << 10)  // musl gives a thread only 128 KiB
#endif

// Static TLS is quicker, but a process has room for it in few of the libraries that it loads later.
#if defined(SMELT_POSIX) && (!defined(__PIC__) || defined(__PIE__) || defined(SMELT_STATIC_TLS))
#define SMELT_QUICK_THREAD_LOCAL __attribute__((tls_model("initial-exec"))) _Thread_local
#else
#define SMELT_QUICK_THREAD_LOCAL SMELT_THREAD_LOCAL
#endif

// ---- Jumps, on a jmp_buf ----

// Windows would unwind to the frame that the buffer's first word names, and cannot from a fault.
#ifdef SMELT_WINDOWS
#define SMELT_LIBRARY_LONGJMP(buffer, value) \
  (__builtin_memset(buffer, 0, sizeof(void*)), longjmp(buffer, value))
#else
#define SMELT_LIBRARY_LONGJMP longjmp
#endif

// These can also restore the mask of signals, where there is one.
#ifdef SMELT_POSIX
#define SMELT_MASK_SETJMP sigsetjmp
#define SMELT_MASK_LONGJMP siglongjmp
#else
#define SMELT_MASK_SETJMP(buffer, saves_mask) setjmp(buffer)
#define SMELT_MASK_LONGJMP SMELT_LIBRARY_LONGJMP
#endif

// ---- Object files ----

// Marks a name that only a module's own units use.
#if defined(SMELT_WINDOWS) && !(defined(__clang__) && defined(__MINGW32__))
#define SMELT_SHARED
#else
#define SMELT_SHARED __attribute__((visibility("hidden")))
#endif

// Defines `name` as the bytes of a file, which costs the compiler nothing to read.
#if defined(__APPLE__)
#define SMELT_INCLUDE_DATA(name, quoted_path)                                                   \
  __asm__(".pushsection __TEXT,__const\n.globl _" #name "\n.private_extern _" #name "\n_" #name \
          ":\n.incbin " quoted_path "\n.byte 0\n.popsection")
#elif defined(_WIN32)
#define SMELT_INCLUDE_DATA(name, quoted_path)                                          \
  __asm__(".section .rdata,\"dr\"\n.globl " #name "\n" #name ":\n.incbin " quoted_path \
          "\n.byte 0\n.text")
#else
#define SMELT_INCLUDE_DATA(name, quoted_path)                                            \
  __asm__(".pushsection .rodata\n.balign 2\n.globl " #name "\n.hidden " #name "\n" #name \
          ":\n.incbin " quoted_path "\n.byte 0\n.popsection")
#endif

#endif
