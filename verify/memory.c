#include "verify/memory.h"

#include "core/base/clock.h"
#include "verify/log.h"
#include "verify/services.h"

/* NULL where nothing is kept: a repository's own install command need not obey the lockfile. The
 * date is part of it, since tests may depend on that. */
static char *key_for(const UwTwinMaker *maker, const UwSide *side, const UwPlan *plan)
{
    const UwVerifyConfig *config = uw_config_verify(maker->config, plan->top->path);
    const char *digest = uw_checkout_digest(side->checkout);
    if (digest == NULL || (config != NULL && config->install != NULL))
        return NULL;
    g_autoptr(json_t) checks = json_array();
    UW_EACH (const UwCheck, check, plan->checks) {
        g_autofree char *services = uw_services_script(check->services);
        g_autofree char *all =
            g_strdup_printf("%s%s\n%s\n%d\n%s", services, check->name, check->workspace->path,
                            check->timeout_seconds, check->command);
        json_array_append_new(checks, uw_json_string(all));
    }
    g_autoptr(GBytes) text = uw_json_dump(checks, false);
    g_autofree char *sum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, text);
    return g_strdup_printf("baseline/1/%" G_GINT64_FORMAT "/%s/%s", uw_clock_now() / UW_DAY, digest,
                           sum);
}

static json_t *pack_output(const UwOutput *output)
{
    g_autofree char *tail = uw_log_tail(output->log);
    return json_pack("{so so sf sf sI}", "log", uw_json_string(tail), "denied",
                     uw_json_strings(output->denied), "seconds", output->seconds, "cores",
                     output->cores, "memory", (json_int_t)output->memory);
}

static void unpack_strings(const json_t *packed, GPtrArray *strings)
{
    for (size_t i = 0; i < json_array_size(packed); i++)
        g_ptr_array_add(strings, g_strdup(json_string_value(json_array_get(packed, i))));
}

static UwOutput *unpack_output(const json_t *packed)
{
    UwOutput *output = uw_output_new(uw_json_get(packed, "log"));
    unpack_strings(json_object_get(packed, "denied"), output->denied);
    output->seconds = json_real_value(json_object_get(packed, "seconds"));
    output->cores = json_real_value(json_object_get(packed, "cores"));
    output->memory = (guint64)json_integer_value(json_object_get(packed, "memory"));
    return output;
}

static json_t *pack_run(const UwRun *run)
{
    json_t *tests = json_array();
    UW_EACH (const UwTestResult, test, run->report->tests)
        json_array_append_new(tests, json_pack("[ooib]", uw_json_string(test->file),
                                               uw_json_string(test->name), (int)test->status,
                                               test->around));
    return json_pack("{so so so}", "output", pack_output(run->output), "runners",
                     uw_json_strings(run->report->runners), "tests", tests);
}

static UwRun *unpack_run(const json_t *packed)
{
    const UwRun run = {unpack_output(json_object_get(packed, "output")), uw_report_new()};
    unpack_strings(json_object_get(packed, "runners"), run.report->runners);
    const json_t *tests = json_object_get(packed, "tests");
    for (size_t i = 0; i < json_array_size(tests); i++) {
        const char *file = NULL;
        const char *name = NULL;
        int status = 0;
        int around = 0;
        if (json_unpack(json_array_get(tests, i), "[ssib]", &file, &name, &status, &around) == 0)
            uw_report_add_test(run.report, file, name, status, NULL)->around = around;
    }
    return g_memdup2(&run, sizeof run);
}

static bool is_clean(const UwRun *run)
{
    return run->outage == NULL && uw_run_passes(run) && !run->report->partial;
}

void uw_memory_keep(const UwTwinMaker *maker, const UwSide *side, const UwPlan *plan,
                    const GPtrArray *runs)
{
    g_autofree char *key = key_for(maker, side, plan);
    if (key == NULL)
        return;
    g_autoptr(json_t) record = json_pack("{so s[]}", "install", pack_output(side->install), "runs");
    UW_EACH (const UwRun, run, runs) {
        if (!is_clean(run))
            return;
        json_array_append_new(json_object_get(record, "runs"), pack_run(run));
    }
    g_autoptr(GBytes) text = uw_json_dump(record, false);
    uw_store_put(maker->context->store, key, text);
    uw_store_flush(maker->context->store);
}

GPtrArray *uw_memory_recall(const UwTwinMaker *maker, UwSide *side, const UwPlan *plan)
{
    g_autofree char *key = key_for(maker, side, plan);
    gint64 stored = 0;
    g_autoptr(GBytes) text = key != NULL ? uw_store_get(maker->context->store, key, &stored) : NULL;
    g_autoptr(json_t) record = uw_json_load(text);
    const json_t *packed = json_object_get(record, "runs");
    if (packed == NULL || json_array_size(packed) != plan->checks->len)
        return NULL;
    GPtrArray *runs = uw_runs_new();
    for (size_t i = 0; i < json_array_size(packed); i++)
        g_ptr_array_add(runs, unpack_run(json_array_get(packed, i)));
    side->install = unpack_output(json_object_get(record, "install"));
    side->recalled = stored;
    return runs;
}

/* Every test's result, in one order. The caller owns it. */
static char *list_results(const UwRun *run)
{
    g_autoptr(GPtrArray) lines = uw_strings_new();
    UW_EACH (const UwTestResult, test, run->report->tests)
        g_ptr_array_add(lines, g_strdup_printf("%d %s\t%s", test->status, test->file, test->name));
    uw_strings_sort(lines);
    return uw_strings_join(lines, "\n");
}

bool uw_memory_agrees(const UwTwins *twins)
{
    if (!uw_side_installed(twins->after) || uw_checkout_dirtied(twins->after->checkout)->len > 0)
        return false;
    UW_EACH (const UwTrial, trial, twins->trials) {
        g_autofree char *before = list_results(trial->before);
        g_autofree char *after = list_results(trial->after);
        if (!is_clean(trial->after) || !g_str_equal(before, after))
            return false;
    }
    return true;
}
