// Where objects lie. space.c explains.
#ifndef SMELT_GC_SPACE_H
#define SMELT_GC_SPACE_H

#include <smelt/heap.h>

#ifdef SMELT_FREESTANDING
enum { BLOCK_SIZE = 512, CHUNK_SIZE = 16 << 10 };
#else
enum { BLOCK_SIZE = 16 << 10, CHUNK_SIZE = 2 << 20 };
#endif
enum { CHUNK_BLOCKS = CHUNK_SIZE / BLOCK_SIZE, CHUNK_WORDS = CHUNK_SIZE / SMELT_GRANULE / 64 };

typedef struct smelt_block {
  struct smelt_block* next;  // with room, of those with its size of cell
  const smelt_lane* lane;    // that allocates from it, or null
  uint32_t cell_size;        // zero if it is free
  uint16_t passed;           // the cells that start before this are objects, or still the lane's
  uint8_t back;              // to the first block of an object that takes several
  bool is_held;              // its pages may be in use
} smelt_block;

// Each bitmap has a bit for each granule, which is set where an object starts.
typedef struct smelt_chunk {
  uint64_t marks[CHUNK_WORDS];  // of the collection that is under way
  uint64_t live[CHUNK_WORDS];   // of the last one
  smelt_block blocks[CHUNK_BLOCKS];
  struct smelt_chunk* next;
  uint8_t* mapping;
  size_t size;
  bool is_huge;  // it has one object, which is too large for an ordinary chunk
} smelt_chunk;

// A place from which to go on looking for free blocks.
typedef struct smelt_rover {
  smelt_chunk* chunk;
  uint32_t block;
} smelt_rover;

typedef struct smelt_space {
  smelt_chunk* first;     // in the order of their age
  smelt_chunk** ordered;  // by address
  size_t chunk_count;
  smelt_rover rovers[2];  // for one block, and for several
  smelt_block* with_room[SMELT_LANE_COUNT];
  uint64_t held, limit;
  struct smelt_budget* budget;
  uint64_t spent;  // the bytes given out since the last sweep
  bool is_tested;  // lanes get one cell at a time, and dead objects are overwritten
} smelt_space;

#define SMELT_LARGEST_HEAP ((uint64_t)4 << 30)
#define SMELT_LARGEST_OBJECT ((uint32_t)1 << 30)

static inline smelt_chunk* smelt_chunk_of(const void* object) {
  return (smelt_chunk*)((uintptr_t)object & -(uintptr_t)CHUNK_SIZE);
}

static inline size_t smelt_granule_of(const void* object) {
  return (uintptr_t)object % CHUNK_SIZE / SMELT_GRANULE;
}

static inline bool smelt_has_bit(const uint64_t* bitmap, size_t bit) {
  return (bitmap[bit / 64] >> bit % 64 & 1) != 0;
}

// The next cell of a lane that has one, or null.
void* smelt_space_take(smelt_allocator* allocator, size_t size);

// Gives the lane more cells if need be. Null if the space would pass its limit.
void* smelt_space_allocate(smelt_space* space, smelt_allocator* allocator, size_t size);

// Whether an object of this size comes on pages of zeros.
bool smelt_is_huge(size_t size);

// Takes the cells that the lanes have not used from them.
void smelt_space_retire(smelt_allocator* allocator);

// The object that an address points into, or null. Any number may be given.
void* smelt_space_find(const smelt_space* space, uintptr_t address);

// Frees what is not marked, and clears the marks. Returns the bytes that are left.
uint64_t smelt_space_sweep(smelt_space* space);
void smelt_space_clear_marks(smelt_space* space);

// Gives free memory back, but for about `spare` bytes of it.
void smelt_space_trim(smelt_space* space, uint64_t spare);

// Moves all of `from` into `to`. False, with nothing changed, if it does not fit, or if they
// have different budgets.
bool smelt_space_merge(smelt_space* to, smelt_space* from);

void smelt_space_destroy(smelt_space* space);

#endif
