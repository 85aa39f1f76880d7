#include "core/change.h"

static void free_move(void *data)
{
    UwMove *move = data;
    g_free(move->name);
    g_free(move->from);
    g_free(move->to);
    g_ptr_array_unref(move->dependencies);
    uw_package_unref(move->package);
    g_ptr_array_unref(move->vulnerable);
    g_free(move);
}

UwChange *uw_change_new(const UwEcosystem *ecosystem)
{
    UwChange *change = g_new(UwChange, 1);
    *change = (UwChange){
        .kind = UW_CHANGE_UPGRADE,
        .ecosystem = ecosystem,
        .moves = g_ptr_array_new_with_free_func(free_move),
        .advisories = g_ptr_array_new(),
        .held = g_ptr_array_new(),
    };
    return change;
}

UwMove *uw_change_add_move(UwChange *change, const char *name, const char *from, UwPackage *package,
                           const UwRelease *target)
{
    UwMove *move = g_new(UwMove, 1);
    *move = (UwMove){
        .name = g_strdup(name),
        .from = g_strdup(from),
        .to = g_strdup(target->version),
        .dependencies = g_ptr_array_new(),
        .package = uw_package_ref(package),
        .target = target,
        .vulnerable = uw_strings_new(),
    };
    g_ptr_array_add(change->moves, move);
    return move;
}

const char *uw_move_new_name(const UwMove *move)
{
    return g_strcmp0(move->target->name, move->name) != 0 ? move->target->name : NULL;
}

const UwMove *uw_change_lead(const UwChange *change)
{
    return change->moves->pdata[0];
}

void uw_change_free(UwChange *change)
{
    g_free(change->id);
    g_ptr_array_unref(change->moves);
    g_ptr_array_unref(change->advisories);
    g_ptr_array_unref(change->held);
    g_free(change);
}

const char *uw_change_kind_name(UwChangeKind kind)
{
    return kind == UW_CHANGE_SECURITY ? "security" : "upgrade";
}

const char *uw_risk_name(UwRisk risk)
{
    static const char *const names[] = {"unknown", "low",      "moderate",
                                        "high",    "critical", "malicious"};
    return names[risk];
}

bool uw_change_moves(const UwChange *change, const char *name)
{
    UW_EACH (const UwMove, move, change->moves)
        if (g_str_equal(move->name, name))
            return true;
    return false;
}
