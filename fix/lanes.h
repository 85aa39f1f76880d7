/* Work on several changes at once. Each lane is a thread, but only one at a time runs Upwright's
 * own code: a lane gives way only in the calls below, so nothing else needs a lock. */
#pragma once

#include "core/base/error.h"

/* For uw_lanes_enter: beside no other sandbox. */
#define UW_LANES_ALONE G_MAXINT

typedef void (*UwLaneWork)(void *item, void *data);
/* False starts no further work. */
typedef bool (*UwLaneFinish)(void *item, void *data);

/* Calls `work` for each of `items`, in up to `width` lanes, or in as many as suit this machine for
 * 0. Calls `finish` for each in their order, as soon as its work is done. */
void uw_lanes_run(const GPtrArray *items, int width, UwLaneWork work, UwLaneFinish finish,
                  void *data);

typedef struct {
    int cores;
    guint64 number;
    bool had_company;
} UwTurn;

/* Waits until that many cores are free, and lets the other lanes go on. Until uw_lanes_leave, the
 * caller may touch nothing that they could. */
UwTurn uw_lanes_enter(int cores);
/* Returns whether another turn overlapped this one. */
bool uw_lanes_leave(UwTurn turn);

/* Waits until no other lane has claimed the flag, and sets it. */
void uw_lanes_claim(bool *flag);
void uw_lanes_release(bool *flag);
