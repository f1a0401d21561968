// An instance's state at one moment, to go back to or to start other instances from.
//
// It holds all that the guest can change: its memories, tables and mutable globals, imported ones
// included, and which segments it has dropped. What the host keeps is not in it, such as a WASI
// context or a callback. Instances share a snapshot's pages until they write to them.
#ifndef SMELT_SNAPSHOT_H
#define SMELT_SNAPSHOT_H

#include <smelt/rt.h>

#ifdef __cplusplus
extern "C" {
#endif

// It never changes, so any number of threads may use it at once.
typedef struct smelt_snapshot smelt_snapshot;

// Fails for an instance that is in a call, has a shared memory or a heap, or holds an exception.
smelt_status smelt_snapshot_create(smelt_guest guest, smelt_snapshot** snapshot);

// A snapshot and the instances that have used it may be destroyed in any order. Null is allowed.
void smelt_snapshot_destroy(smelt_snapshot* snapshot);

// Puts an instance of the snapshot's module into that state. It runs no guest code, and takes the
// place of starting a new instance. SMELT_ERROR_LINK means that the instance is of another module
// or is in a call, and nothing has changed. After SMELT_ERROR_RESOURCES, destroy the instance.
smelt_status smelt_snapshot_restore(const smelt_snapshot* snapshot, smelt_guest guest);

#ifdef __cplusplus
}
#endif

#endif
