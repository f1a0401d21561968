// The address space of memories with guard pages.
//
// Reserving 8 GiB and giving it back is most of the cost of a small instance, so a few reservations
// are kept for reuse. Their pages are replaced first: they hold no memory, and nothing of one guest
// reaches the next.
#include <smelt/threading.h>

#include "internal.h"
#include "pages.h"

// All that a 32-bit address, a 32-bit offset and the widest access can reach, rounded up so that
// neighbours share no page table.
#define RESERVED ((size_t)((UINT64_C(8) << 30) + (2 << 20)))

// The system counts open pages as committed, even while they hold nothing.
enum { MOST_SPARES = 16, MOST_OPEN = 16 << 20 };

static smelt_lock spares_lock = SMELT_UNLOCKED;
static smelt_reservation spares[MOST_SPARES];
static unsigned spare_count;

static void unmap(const smelt_reservation* reservation) {
  if (reservation->mapping) smelt_unwatch(reservation->mapping);
  smelt_unmap_pages(reservation->base, RESERVED);
}

static bool take_spare(smelt_reservation* reservation) {
  smelt_lock_take(&spares_lock);
  bool found = spare_count > 0;
  if (found) *reservation = spares[--spare_count];
  smelt_lock_leave(&spares_lock);
  return found;
}

static bool has_room(void) {
  smelt_lock_take(&spares_lock);
  bool answer = spare_count < MOST_SPARES;
  smelt_lock_leave(&spares_lock);
  return answer;
}

static bool keep_spare(const smelt_reservation* reservation) {
  smelt_lock_take(&spares_lock);
  bool kept = spare_count < MOST_SPARES;
  if (kept) spares[spare_count++] = *reservation;
  smelt_lock_leave(&spares_lock);
  return kept;
}

static bool set_open(smelt_reservation* reservation, size_t open) {
  size_t before = reservation->open;
  reservation->open = open;
  if (open > before) return smelt_open_pages(reservation->base + before, open - before);
  return open == before || smelt_close_pages(reservation->base + open, before - open);
}

const char* smelt_reserve(smelt_reservation* reservation, size_t open) {
  if (!take_spare(reservation)) {
    uint8_t* base = smelt_map_pages(RESERVED, false);
    if (!base) {
      return "cannot reserve 8 GiB of address space for guard pages; --bounds=explicit needs none";
    }
    *reservation = (smelt_reservation){.base = base, .mapping = smelt_watch(base, RESERVED)};
  }
  if (reservation->mapping && set_open(reservation, open)) return NULL;
  unmap(reservation);
  return "cannot allocate a memory's first pages";
}

static bool wipe(const smelt_reservation* reservation) {
  return reservation->open == 0 || smelt_replace_pages(reservation->base, reservation->open);
}

void smelt_unreserve(const smelt_reservation* reservation) {
  if (reservation->open > MOST_OPEN || !has_room() || !wipe(reservation) ||
      !keep_spare(reservation)) {
    unmap(reservation);
  }
}
