#include "fix/lanes.h"

#include <sched.h>

/* Each lane holds an install on disk. */
#define MOST_USUAL_LANES 5

static struct {
    GMutex baton; /* held by the lane that runs */
    GCond changed;
    int cores; /* 0 outside uw_lanes_run */
    int busy;
    guint64 asked, admitted; /* turns are taken in order, so that a wide one does not starve */
} lanes;

typedef struct {
    const GPtrArray *items;
    UwLaneWork work;
    void *data;
    unsigned next;
    bool *done;
} Queue;

/* A container's quota may be far below the cores that it sees. */
static int count_cores(void)
{
    cpu_set_t set;
    int cores = sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/sys/fs/cgroup/cpu.max", &text, NULL, NULL))
        return cores;
    char *rest = NULL;
    const gint64 quota = g_ascii_strtoll(text, &rest, 10);
    const gint64 period = g_ascii_strtoll(rest, NULL, 10);
    return quota > 0 && period > 0 ? (int)CLAMP(quota / period, 1, cores) : cores;
}

static void *drive(void *data)
{
    Queue *queue = data;
    g_autoptr(GMutexLocker) baton = g_mutex_locker_new(&lanes.baton);
    while (queue->next < queue->items->len) {
        const unsigned index = queue->next++;
        queue->work(queue->items->pdata[index], queue->data);
        queue->done[index] = true;
        g_cond_broadcast(&lanes.changed);
    }
    return NULL;
}

static void run_side_by_side(Queue *queue, int width, int cores, UwLaneFinish finish)
{
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    g_mutex_lock(&lanes.baton);
    lanes.cores = cores;
    for (int i = 0; i < width; i++)
        g_ptr_array_add(threads, g_thread_new("lane", drive, queue));
    for (unsigned i = 0; i < queue->items->len; i++) {
        while (!queue->done[i])
            g_cond_wait(&lanes.changed, &lanes.baton);
        if (!finish(queue->items->pdata[i], queue->data))
            break;
    }
    queue->next = queue->items->len;
    g_mutex_unlock(&lanes.baton);
    UW_EACH (GThread, thread, threads)
        g_thread_join(thread);
    lanes.cores = 0;
}

void uw_lanes_run(const GPtrArray *items, int width, UwLaneWork work, UwLaneFinish finish,
                  void *data)
{
    const int cores = count_cores();
    /* One more than the cores, since a lane also waits for the baseline. */
    width = MIN(width ?: MIN(cores + 1, MOST_USUAL_LANES), (int)items->len);
    if (width > 1 && cores > 1) {
        g_autofree bool *done = g_new0(bool, items->len);
        run_side_by_side(&(Queue){items, work, data, .done = done}, width, cores, finish);
        return;
    }
    for (unsigned i = 0; i < items->len; i++) {
        work(items->pdata[i], data);
        if (!finish(items->pdata[i], data))
            return;
    }
}

UwTurn uw_lanes_enter(int cores)
{
    if (lanes.cores == 0)
        return (UwTurn){0};
    UwTurn turn = {CLAMP(cores, 1, lanes.cores), ++lanes.asked};
    while (turn.number != lanes.admitted + 1 || lanes.busy + turn.cores > lanes.cores)
        g_cond_wait(&lanes.changed, &lanes.baton);
    turn.had_company = lanes.busy > 0;
    lanes.busy += turn.cores;
    lanes.admitted++;
    g_cond_broadcast(&lanes.changed);
    g_mutex_unlock(&lanes.baton);
    return turn;
}

bool uw_lanes_leave(UwTurn turn)
{
    if (turn.cores == 0)
        return false;
    g_mutex_lock(&lanes.baton);
    lanes.busy -= turn.cores;
    g_cond_broadcast(&lanes.changed);
    return turn.had_company || lanes.admitted != turn.number;
}

void uw_lanes_claim(bool *flag)
{
    while (*flag)
        g_cond_wait(&lanes.changed, &lanes.baton);
    *flag = true;
}

void uw_lanes_release(bool *flag)
{
    *flag = false;
    g_cond_broadcast(&lanes.changed);
}
