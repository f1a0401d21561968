// Stands in for csmith's own header, which prints and so would bring a C library into each module.
// A program exports its main, and leaves its checksum in memory.
#pragma once

#include <float.h>
#include <limits.h>
#include <stdint.h>

#define STATIC static
#define LOG_EXEC
#define LOG_INDEX
#define FUNC_NAME(name) (safe_##name)
#define UNDEFINED(value) (value)
#define fabs __builtin_fabs
#define fabsf __builtin_fabsf
#define ldexp __builtin_ldexp
#define ldexpf __builtin_ldexpf
#include <safe_math.h>

static volatile uint64_t checksum;

#define transparent_crc(value, name, print) (checksum = checksum * 1000003 + (uint64_t)(value))
#define crc32_gentab()
#define platform_main_begin()
#define platform_main_end(crc, print)
#define printf(...)
#define main __attribute__((export_name("main"))) program
