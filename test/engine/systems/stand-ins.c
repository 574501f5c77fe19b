// The calls that we make on macOS and Windows, as their makers document them, on top of Linux.
// Each aborts on arguments that the real one would not take.
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// FAULT=refuse fails the call. FAULT=crash reports success and does nothing, so the code faults.
static int make_executable(void *start, size_t bytes) {
  const char *fault = getenv("FAULT");
  if (fault) return strcmp(fault, "crash") == 0;
  return mprotect(start, bytes, PROT_READ | PROT_EXEC) == 0;
}

static void *map(size_t bytes) {
  return mmap(0, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

void *our_mmap(void *at, size_t bytes, int protection, int flags, int file, int64_t offset) {
  assert(!at && protection == 3 && flags == 0x1002 && file == -1 && offset == 0);
  return map(bytes);
}
int our_mprotect(void *start, size_t bytes, int protection) {
  assert(protection == 5);
  return make_executable(start, bytes) ? 0 : -1;
}
int our_madvise(void) { abort(); }
int our_munmap(void *start, size_t bytes) { return munmap(start, bytes); }

int our_sysctlbyname(const char *name, uint64_t *value, size_t *size, void *set, size_t length) {
  assert(*size == 8 && !set && length == 0);
  if (!strcmp(name, "hw.perflevel0.l1dcachesize")) *value = 128 << 10;
  else if (!strcmp(name, "hw.perflevel0.l2cachesize")) *value = 12 << 20;
  else if (!strcmp(name, "hw.perflevel0.cpusperl2")) *value = 4;
  else return -1;
  return 0;
}

void *our_VirtualAlloc(void *at, size_t bytes, uint32_t type, uint32_t protection) {
  assert(!at && type == 0x3000 && protection == 0x04);
  return map(bytes);
}
int our_VirtualProtect(void *start, size_t bytes, uint32_t protection, uint32_t *before) {
  assert(protection == 0x20);
  *before = 0x04;
  return make_executable(start, bytes);
}
int our_VirtualFree(void *start, size_t bytes, uint32_t type) {
  assert(start && bytes == 0 && type == 0x8000);
  return 1;
}
intptr_t our_GetCurrentProcess(void) { return -1; }
int our_FlushInstructionCache(intptr_t process) { return process == -1; }

struct record {
  uintptr_t processors;
  uint32_t relationship;
  union {
    struct { uint8_t level, ways; uint16_t line; uint32_t bytes, type; } cache;
    uint64_t reserved[2];
  };
};

int our_GetLogicalProcessorInformation(struct record *records, uint32_t *length) {
  // A core with two threads, its caches for instructions and data, and a cache of two such cores.
  struct record all[] = {
      {3, 0, {{1}}},
      {3, 2, {{1, 8, 64, 32 << 10, 1}}},
      {3, 2, {{1, 12, 64, 48 << 10, 2}}},
      {15, 2, {{2, 16, 64, 4 << 20, 0}}},
  };
  int fits = *length >= sizeof all;
  if (fits) memcpy(records, all, sizeof all);
  *length = sizeof all;
  return fits;
}

void call_as_windows(void(__attribute__((ms_abi)) * jump)(void *, void *), void *a, void *b) {
  jump(a, b);
}
