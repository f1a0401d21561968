// The heap's memory: aligned chunks, made of blocks.
//
// A block is cut into cells of one size, so a division finds the object around any address. A lane
// gets a block's runs of free cells one after another, and generated code allocates by stepping
// through them. A larger object takes several blocks in a row, and a huge one a chunk of its own.
//
// Dead objects are never visited. A cell is an object if the last collection marked it, or if a
// lane has passed it since. That matters for a word that only looks like a pointer: the fields of a
// dead object may lead anywhere.
#include "space.h"

#include "internal.h"
#include "pages.h"

enum {
  FIRST_BLOCK = (sizeof(smelt_chunk) + BLOCK_SIZE - 1) / BLOCK_SIZE,
  BLOCK_WORDS = CHUNK_WORDS / CHUNK_BLOCKS,
  SMALL_LANES = SMELT_LARGEST_SMALL / SMELT_GRANULE,
  POISON = 0xda,
  LEAST_FOR_LARGE_PAGES = 2 * CHUNK_SIZE,
};

static size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

static uint8_t* start_of(const smelt_block* block) {
  smelt_chunk* chunk = smelt_chunk_of(block);
  return (uint8_t*)chunk + (block - chunk->blocks) * BLOCK_SIZE;
}

static smelt_block* block_of(const void* address) {
  return &smelt_chunk_of(address)->blocks[(uintptr_t)address % CHUNK_SIZE / BLOCK_SIZE];
}

// Past the small sizes, a lane is for a number of cells to the block.
static uint32_t cell_size_for(size_t size) {
  size = round_up(size, SMELT_GRANULE);
  if (size <= SMELT_LARGEST_SMALL) return (uint32_t)size;
  return (uint32_t)(BLOCK_SIZE / (BLOCK_SIZE / size) / SMELT_GRANULE * SMELT_GRANULE);
}

static size_t lane_for(uint32_t cell_size) {
  return cell_size <= SMELT_LARGEST_SMALL ? cell_size / SMELT_GRANULE
                                          : SMALL_LANES + BLOCK_SIZE / cell_size;
}

static bool has_cells(size_t size) { return size <= BLOCK_SIZE / 2; }

bool smelt_is_huge(size_t size) { return size > CHUNK_SIZE / 2; }

// ---- What counts against the limit ----

static bool hold(smelt_space* space, uint64_t bytes) {
  if (space->held + bytes > space->limit || !smelt_budget_take(space->budget, bytes)) return false;
  space->held += bytes;
  return true;
}

static void let_go(smelt_space* space, uint64_t bytes) {
  smelt_budget_give(space->budget, bytes);
  space->held -= bytes;
}

static bool hold_blocks(smelt_space* space, smelt_block* blocks, size_t count) {
  size_t fresh = 0;
  for (size_t i = 0; i < count; ++i) fresh += !blocks[i].is_held;
  if (fresh > 0 && !hold(space, (uint64_t)fresh * BLOCK_SIZE)) return false;
  for (size_t i = 0; i < count; ++i) blocks[i].is_held = true;
  return true;
}

static uint64_t held_by(const smelt_chunk* chunk) {
  uint64_t bytes = chunk->is_huge ? chunk->blocks[FIRST_BLOCK].cell_size : 0;
  for (size_t i = FIRST_BLOCK; i < CHUNK_BLOCKS; ++i)
    bytes += chunk->blocks[i].is_held ? BLOCK_SIZE : 0;
  return bytes;
}

// ---- Chunks ----

// How many chunks start at or below the address.
static size_t count_below(const smelt_space* space, uintptr_t address) {
  size_t low = 0;
  for (size_t high = space->chunk_count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if ((uintptr_t)space->ordered[middle] <= address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static bool make_room(smelt_space* space, size_t more) {
  void* ordered =
      realloc((void*)space->ordered, (space->chunk_count + more + 1) * sizeof(smelt_chunk*));
  if (ordered) space->ordered = (smelt_chunk**)ordered;
  return ordered;
}

static void insert(smelt_space* space, smelt_chunk* chunk) {
  size_t place = count_below(space, (uintptr_t)chunk);
  memmove((void*)&space->ordered[place + 1], (void*)&space->ordered[place],
          (space->chunk_count++ - place) * sizeof(smelt_chunk*));
  space->ordered[place] = chunk;
}

static smelt_chunk** end_of_list(smelt_space* space) {
  smelt_chunk** end = space->rovers[0].chunk ? &space->rovers[0].chunk->next : &space->first;
  while (*end) end = &(*end)->next;
  return end;
}

static smelt_chunk* add_chunk(smelt_space* space, size_t size) {
  size = round_up(size, smelt_page_size());
  uint8_t* mapping = make_room(space, 1) ? smelt_map_pages(size + CHUNK_SIZE, false) : NULL;
  if (!mapping) return NULL;
  smelt_chunk* chunk = smelt_chunk_of(mapping + CHUNK_SIZE - 1);
  if (!smelt_open_pages((uint8_t*)chunk, size)) {
    smelt_unmap_pages(mapping, size + CHUNK_SIZE);
    return NULL;
  }
  // A large page is in use as a whole, which a heap that has a cap may not afford.
  bool has_room = space->limit >= SMELT_LARGEST_HEAP && !space->budget;
  bool is_large = has_room && space->held >= LEAST_FOR_LARGE_PAGES;
  if (is_large) smelt_enlarge_pages((uint8_t*)chunk, 0, size);
  chunk->mapping = mapping;
  chunk->size = size;
  *end_of_list(space) = chunk;
  insert(space, chunk);
  return chunk;
}

static void remove_chunk(smelt_space* space, smelt_chunk** link) {
  smelt_chunk* chunk = *link;
  *link = chunk->next;
  size_t after = count_below(space, (uintptr_t)chunk);
  memmove((void*)&space->ordered[after - 1], (void*)&space->ordered[after],
          (space->chunk_count-- - after) * sizeof(smelt_chunk*));
  let_go(space, held_by(chunk));
  smelt_unmap_pages(chunk->mapping, chunk->size + CHUNK_SIZE);
}

// ---- Allocating ----

// Gives the first of `count` free blocks in a row.
static smelt_block* find_blocks(smelt_space* space, uint32_t count) {
  smelt_rover* rover = &space->rovers[count > 1];
  for (uint32_t found = 0; found < count; ++rover->block) {
    while (!rover->chunk || rover->block == CHUNK_BLOCKS || rover->chunk->is_huge) {
      smelt_chunk* next = rover->chunk ? rover->chunk->next : space->first;
      if (!next) next = add_chunk(space, CHUNK_SIZE);
      if (!next) return NULL;
      *rover = (smelt_rover){next, FIRST_BLOCK};
      found = 0;
    }
    found = rover->chunk->blocks[rover->block].cell_size == 0 ? found + 1 : 0;
  }
  smelt_block* first = &rover->chunk->blocks[rover->block - count];
  if (hold_blocks(space, first, count)) return first;
  rover->block -= count;
  return NULL;
}

static void* allocate_large(smelt_space* space, size_t size) {
  uint32_t count = (uint32_t)(round_up(size, BLOCK_SIZE) / BLOCK_SIZE);
  smelt_block* blocks = find_blocks(space, count);
  if (!blocks) return NULL;
  for (uint32_t i = 0; i < count; ++i) {
    blocks[i] = (smelt_block){.cell_size = count * BLOCK_SIZE, .back = (uint8_t)i, .is_held = true};
  }
  space->spent += blocks->cell_size;
  return start_of(blocks);
}

static void* allocate_huge(smelt_space* space, size_t size) {
  size = round_up(size, BLOCK_SIZE);
  if (!hold(space, size)) return NULL;
  smelt_chunk* chunk = add_chunk(space, (size_t)FIRST_BLOCK * BLOCK_SIZE + size);
  if (!chunk) {
    let_go(space, size);
    return NULL;
  }
  chunk->is_huge = true;
  chunk->blocks[FIRST_BLOCK] = (smelt_block){.cell_size = (uint32_t)size};
  space->spent += size;
  return start_of(&chunk->blocks[FIRST_BLOCK]);
}

// The first run of cells, from the offset `from` on, that the last collection left free. It is
// empty if there is none.
static smelt_lane free_run(const smelt_block* block, uint32_t from) {
  uint8_t* start = start_of(block);
  const uint64_t* live = smelt_chunk_of(block)->live + smelt_granule_of(start) / 64;
  uint32_t end = BLOCK_SIZE / block->cell_size * block->cell_size;
  while (from < end && smelt_has_bit(live, from / SMELT_GRANULE)) from += block->cell_size;
  uint64_t wanted = UINT64_MAX << (from / SMELT_GRANULE % 64);
  for (uint32_t word = from / SMELT_GRANULE / 64; word < BLOCK_WORDS; ++word) {
    if (live[word] & wanted) {
      end = (word * 64 + (uint32_t)__builtin_ctzll(live[word] & wanted)) * SMELT_GRANULE;
      break;
    }
    wanted = UINT64_MAX;
  }
  return (smelt_lane){start + from, start + end};
}

static smelt_block* next_block(smelt_space* space, uint32_t cell_size) {
  smelt_block** with_room = &space->with_room[lane_for(cell_size)];
  smelt_block* block = *with_room;
  if (block) {
    *with_room = block->next;
    return block;
  }
  block = find_blocks(space, 1);
  if (block) block->cell_size = cell_size;
  return block;
}

static bool refill(smelt_space* space, smelt_lane* lane, uint32_t cell_size) {
  smelt_block* block = lane->limit ? block_of(lane->limit - 1) : NULL;
  *lane = block ? free_run(block, block->passed) : (smelt_lane){0};
  if (lane->cursor == lane->limit) {
    if (block) block->lane = NULL;
    block = next_block(space, cell_size);
    *lane = block ? free_run(block, 0) : (smelt_lane){0};
    if (!block) return false;
  }
  if (space->is_tested) lane->limit = lane->cursor + cell_size;
  block->lane = lane;
  block->passed = (uint16_t)(lane->limit - start_of(block));
  space->spent += (size_t)(lane->limit - lane->cursor);
  return true;
}

void* smelt_space_take(smelt_allocator* allocator, size_t size) {
  if (!has_cells(size)) return NULL;
  uint32_t cell_size = cell_size_for(size);
  smelt_lane* lane = &allocator->lanes[lane_for(cell_size)];
  if (lane->cursor == lane->limit) return NULL;
  lane->cursor += cell_size;
  return lane->cursor - cell_size;
}

void* smelt_space_allocate(smelt_space* space, smelt_allocator* allocator, size_t size) {
  if (smelt_is_huge(size)) return allocate_huge(space, size);
  if (!has_cells(size)) return allocate_large(space, size);
  uint32_t cell_size = cell_size_for(size);
  smelt_lane* lane = &allocator->lanes[lane_for(cell_size)];
  if (lane->cursor == lane->limit && !refill(space, lane, cell_size)) return NULL;
  return smelt_space_take(allocator, size);
}

void smelt_space_retire(smelt_allocator* allocator) {
  for (smelt_lane* lane = allocator->lanes; lane < allocator->lanes + SMELT_LANE_COUNT; ++lane) {
    if (!lane->limit) continue;
    smelt_block* block = block_of(lane->limit - 1);
    block->passed = (uint16_t)(lane->cursor - start_of(block));
    block->lane = NULL;
    *lane = (smelt_lane){0};
  }
}

// ---- Finding ----

void* smelt_space_find(const smelt_space* space, uintptr_t address) {
  if (space->chunk_count == 0 || address < (uintptr_t)space->ordered[0]) return NULL;
  const smelt_chunk* chunk = space->ordered[count_below(space, address) - 1];
  size_t offset = address - (uintptr_t)chunk;
  if (offset >= chunk->size || offset < (size_t)FIRST_BLOCK * BLOCK_SIZE) return NULL;
  const smelt_block* block = &chunk->blocks[chunk->is_huge ? FIRST_BLOCK : offset / BLOCK_SIZE];
  if (block->cell_size == 0) return NULL;
  if (!has_cells(block->cell_size)) return start_of(block - block->back);

  uint32_t inside = (uint32_t)(offset % BLOCK_SIZE) / block->cell_size * block->cell_size;
  uint8_t* cell = start_of(block) + inside;
  if (inside >= block->passed)
    return smelt_has_bit(chunk->live, smelt_granule_of(cell)) ? cell : NULL;
  return block->lane && cell >= block->lane->cursor ? NULL : cell;
}

// ---- Sweeping ----

static void poison(const smelt_block* block) {
  for (smelt_lane run = free_run(block, 0); run.cursor != run.limit;
       run = free_run(block, (uint32_t)(run.limit - start_of(block)))) {
    memset(run.cursor, POISON, (size_t)(run.limit - run.cursor));
  }
}

// Makes the block's marks its live objects, and counts them.
static uint32_t adopt_marks(smelt_chunk* chunk, size_t index) {
  uint32_t count = 0;
  for (size_t word = index * BLOCK_WORDS; word < (index + 1) * BLOCK_WORDS; ++word) {
    uint64_t marks = chunk->live[word] = chunk->marks[word];
    if (marks == 0) continue;
    count += (uint32_t)__builtin_popcountll(marks);
    chunk->marks[word] = 0;
  }
  return count;
}

// A block that is nearly full would cost a refill for every few objects, and is left alone.
static uint64_t sweep_chunk(smelt_space* space, smelt_chunk* chunk) {
  uint64_t bytes = 0;
  for (size_t i = FIRST_BLOCK; i < CHUNK_BLOCKS; ++i) {
    smelt_block* block = &chunk->blocks[i];
    uint32_t size = block->cell_size;
    if (size == 0) continue;
    if (block->back > 0) {
      if (block[-1].cell_size == 0) *block = (smelt_block){.is_held = true};
      continue;
    }
    uint32_t count = adopt_marks(chunk, i);
    bytes += (uint64_t)count * size;
    if (chunk->is_huge) break;
    if (space->is_tested && has_cells(size)) poison(block);
    if (space->is_tested && !has_cells(size) && count == 0) memset(start_of(block), POISON, size);
    if (count == 0) *block = (smelt_block){.is_held = true};
    if (count == 0 || !has_cells(size)) continue;
    block->passed = 0;
    if (8 * count > 7 * (BLOCK_SIZE / size)) continue;
    block->next = space->with_room[lane_for(size)];
    space->with_room[lane_for(size)] = block;
  }
  return bytes;
}

static void start_over(smelt_space* space) {
  space->rovers[0] = space->rovers[1] = (smelt_rover){0};
}

uint64_t smelt_space_sweep(smelt_space* space) {
  memset((void*)space->with_room, 0, sizeof space->with_room);
  start_over(space);
  space->spent = 0;
  uint64_t total = 0;
  for (smelt_chunk** link = &space->first; *link;) {
    uint64_t bytes = sweep_chunk(space, *link);
    total += bytes;
    if (bytes == 0 && (*link)->is_huge) {
      remove_chunk(space, link);
    } else {
      link = &(*link)->next;
    }
  }
  return total;
}

void smelt_space_clear_marks(smelt_space* space) {
  for (smelt_chunk* chunk = space->first; chunk; chunk = chunk->next)
    memset(chunk->marks, 0, sizeof chunk->marks);
}

// ---- Giving back ----

static size_t count_free(const smelt_block* blocks, size_t count) {
  size_t found = 0;
  for (size_t i = 0; i < count; ++i) found += blocks[i].cell_size == 0;
  return found;
}

// A page may be larger than a block.
static void release_free_blocks(smelt_space* space, smelt_chunk* chunk) {
  size_t step = round_up(smelt_page_size(), BLOCK_SIZE) / BLOCK_SIZE;
  for (size_t i = round_up(FIRST_BLOCK, step); i + step <= CHUNK_BLOCKS; i += step) {
    smelt_block* blocks = &chunk->blocks[i];
    if (!blocks->is_held || count_free(blocks, step) < step) continue;
    if (!smelt_replace_pages(start_of(blocks), step * BLOCK_SIZE)) return;
    for (size_t k = 0; k < step; ++k) {
      if (blocks[k].is_held) let_go(space, BLOCK_SIZE);
      blocks[k].is_held = false;
    }
  }
}

void smelt_space_trim(smelt_space* space, uint64_t spare) {
  start_over(space);
  uint64_t kept = 0;
  for (smelt_chunk** link = &space->first; *link;) {
    smelt_chunk* chunk = *link;
    size_t free_blocks = chunk->is_huge ? 0 : count_free(chunk->blocks, CHUNK_BLOCKS);
    if (free_blocks == CHUNK_BLOCKS && kept >= spare) {
      remove_chunk(space, link);
      continue;
    }
    if (spare == 0 && !chunk->is_huge) release_free_blocks(space, chunk);
    if (!chunk->is_huge) kept += (uint64_t)(free_blocks - FIRST_BLOCK) * BLOCK_SIZE;
    link = &chunk->next;
  }
}

// ---- Whole spaces ----

bool smelt_space_merge(smelt_space* to, smelt_space* from) {
  if (to->budget && from->budget && to->budget != from->budget) return false;
  if (!make_room(to, from->chunk_count)) return false;
  if (to->budget == from->budget) {
    smelt_budget_leave(from->budget, 0);
  } else if (from->budget) {
    if (!smelt_budget_take(from->budget, to->held)) return false;
    to->budget = from->budget;
  } else if (!smelt_budget_take(to->budget, from->held)) {
    return false;
  }
  for (smelt_chunk* chunk = from->first; chunk; chunk = chunk->next) insert(to, chunk);
  *end_of_list(to) = from->first;
  to->held += from->held;
  to->spent += from->spent;
  to->is_tested |= from->is_tested;
  if (from->limit < to->limit) to->limit = from->limit;
  free((void*)from->ordered);
  return true;
}

void smelt_space_destroy(smelt_space* space) {
  while (space->first) remove_chunk(space, &space->first);
  smelt_budget_leave(space->budget, 0);
  free((void*)space->ordered);
}
