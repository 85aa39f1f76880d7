#include "core/package.h"
#include "tests/support/documents.h"
#include "tests/support/test.h"

static const char *random_field(GRand *random, UwPackage *package)
{
    g_autofree char *text = uw_test_compose(random, UW_STRV("a", "\n", "é", "\1", " "), 3);
    return uw_package_keep(package, *text != '\0' ? text : NULL);
}

static UwPackage *random_package(GRand *random, int releases)
{
    UwPackage *package = uw_package_new();
    package->latest = random_field(random, package);
    package->tags = random_field(random, package);
    package->deprecated = random_field(random, package);
    package->successor = random_field(random, package);
    package->repository = random_field(random, package);
    for (int i = 0; i < releases; i++) {
        g_autofree char *version = g_strdup_printf("1.%d", i);
        UwRelease *release = uw_package_add(package, version);
        release->published = (gint64)g_rand_int(random) * (i - 1);
        release->undescribed = g_rand_boolean(random);
        const char **fields[] = {&release->withdrawn, &release->runtime, &release->archive,
                                 &release->integrity, &release->name,    &release->peers};
        for (size_t field = 0; field < G_N_ELEMENTS(fields); field++)
            *fields[field] = random_field(random, package);
    }
    return package;
}

static void assert_same_release(const UwRelease *a, const UwRelease *b)
{
    g_assert_cmpstr(a->version, ==, b->version);
    g_assert_cmpint(a->published, ==, b->published);
    g_assert_cmpstr(a->withdrawn, ==, b->withdrawn);
    g_assert_cmpstr(a->runtime, ==, b->runtime);
    g_assert_cmpstr(a->archive, ==, b->archive);
    g_assert_cmpstr(a->integrity, ==, b->integrity);
    g_assert_cmpstr(a->name, ==, b->name);
    g_assert_cmpstr(a->peers, ==, b->peers);
    g_assert_cmpint(a->undescribed, ==, b->undescribed);
}

static void test_round_trip(void)
{
    g_autoptr(GRand) random = uw_test_random();
    for (int round = 0; round < 200; round++) {
        g_autoptr(UwPackage) original = random_package(random, round % 6);
        g_autoptr(UwPackage) copy = uw_package_new();
        GBytes *packed = uw_package_pack(original);
        g_assert_true(uw_package_unpack(copy, packed, NULL));
        g_bytes_unref(packed); /* the copy keeps its strings alive */
        g_assert_cmpstr(copy->latest, ==, original->latest);
        g_assert_cmpstr(copy->tags, ==, original->tags);
        g_assert_cmpstr(copy->deprecated, ==, original->deprecated);
        g_assert_cmpstr(copy->successor, ==, original->successor);
        g_assert_cmpstr(copy->repository, ==, original->repository);
        g_assert_cmpuint(copy->releases->len, ==, original->releases->len);
        for (size_t i = 0; i < copy->releases->len; i++)
            assert_same_release(uw_package_at(copy, i), uw_package_at(original, i));
    }
}

static void test_unpacking_adds(void)
{
    g_autoptr(UwPackage) source = uw_package_new();
    uw_package_add(source, "2.0");
    uw_package_add(source, "");
    g_autoptr(GBytes) packed = uw_package_pack(source);
    g_autoptr(UwPackage) package = uw_package_new();
    package->latest = uw_package_add(package, "1.0")->version;
    g_assert_true(uw_package_unpack(package, packed, NULL));
    g_assert_cmpuint(package->releases->len, ==, 2);
    g_assert_cmpstr(uw_package_at(package, 1)->version, ==, "2.0");
    g_assert_cmpstr(package->latest, ==, "1.0");
}

static void test_cut_off_is_never_a_shorter_list(void)
{
    g_autoptr(GRand) random = uw_test_random();
    g_autoptr(UwPackage) original = random_package(random, 4);
    g_autoptr(GBytes) packed = uw_package_pack(original);
    for (size_t size = 0; size < g_bytes_get_size(packed); size++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GBytes) cut = g_bytes_new(g_bytes_get_data(packed, NULL), size);
        g_autoptr(UwPackage) package = uw_package_new();
        g_assert_false(uw_package_unpack(package, cut, &error));
        g_assert_true(uw_error_is(error, UW_ERROR_MALFORMED));
    }
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    g_test_add_func("/package/round-trip", test_round_trip);
    g_test_add_func("/package/unpacking-adds", test_unpacking_adds);
    g_test_add_func("/package/cut-off", test_cut_off_is_never_a_shorter_list);
    return g_test_run();
}
