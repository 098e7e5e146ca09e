/* The cache's promises. Each test finishes the loads by hand. */
#include "common/core/cache.h"
#include "common/core/clock.h"
#include "common/core/loop.h"
#include "common/core/memory.h"
#include "tests/unit/unit.h"

#define FOREVER_MS 3600000
#define PATIENCE_MS 200
#define VALUE_SIZE 1000
#define NO_ANSWER_YET (-100)

static struct cache_entry *last_load;
static int load_count;

static void load(struct cache_entry *entry, UNUSED const char *key)
{
    last_load = entry;
    load_count++;
}

static struct cache *new_cache(int64_t usable_ms, int64_t patience_ms)
{
    load_count = 0;
    return cache_create(&(struct cache_policy){.name = "test",
                                               .fresh_ms = usable_ms < 0 ? 0 : usable_ms,
                                               .usable_ms = usable_ms,
                                               .patience_ms = patience_ms,
                                               .last_resort_ms = FOREVER_MS,
                                               .max_bytes = 5 * VALUE_SIZE / 2,
                                               .load = load});
}

static void fill(int number)
{
    int *value = shared_alloc(VALUE_SIZE);

    *value = number;
    cache_fill(last_load, value);
}

/* The value, or minus the reason for its absence. */
static void on_answer(void *result, enum cache_answer answer, const void *value)
{
    *(int *)result = value ? *(const int *)value : -(int)answer;
}

static void get(struct cache *cache, const char *key, int *result)
{
    *result = NO_ANSWER_YET;
    cache_get(cache, key, on_answer, result);
}

TEST(callers_share_one_load)
{
    struct cache *cache = new_cache(FOREVER_MS, 0);
    int results[3];

    get(cache, "a", &results[0]);
    get(cache, "a", &results[1]);
    assert_int_equal(results[0], NO_ANSWER_YET);
    fill(7);
    get(cache, "a", &results[2]);
    assert_memory_equal(results, ((int[]){7, 7, 7}), sizeof results);
    assert_int_equal(load_count, 1);
}

TEST(a_load_from_before_a_change_is_not_believed)
{
    struct cache *cache = new_cache(FOREVER_MS, 0);
    int result;

    get(cache, "event\npage", &result);
    cache_drop(cache, "event");
    fill(1);
    assert_int_equal(result, NO_ANSWER_YET);
    fill(2);
    assert_int_equal(result, 2);
}

TEST(an_old_value_serves_when_the_store_fails_but_not_when_it_has_none)
{
    struct cache *cache = new_cache(-1, 0);
    int result;

    get(cache, "a", &result);
    fill(7);
    get(cache, "a", &result);
    cache_miss(last_load, CACHE_FAILED);
    assert_int_equal(result, 7);
    get(cache, "a", &result);
    cache_miss(last_load, CACHE_UNKNOWN);
    assert_int_equal(result, -CACHE_UNKNOWN);
    get(cache, "a", &result);
    cache_miss(last_load, CACHE_FAILED);
    assert_int_equal(result, -CACHE_FAILED);
}

TEST(a_failure_spares_callers_the_wait_only_while_it_is_recent)
{
    struct cache *cache = new_cache(-1, PATIENCE_MS);
    int result;

    get(cache, "a", &result);
    fill(7);
    get(cache, "a", &result);
    cache_miss(last_load, CACHE_FAILED);
    get(cache, "a", &result);
    assert_int_equal(result, 7);
    cache_miss(last_load, CACHE_FAILED);

    for (int64_t failed_at = clock_rough_ms(); clock_rough_ms() <= failed_at + PATIENCE_MS;)
        continue;
    get(cache, "a", &result);
    fill(8);
    assert_int_equal(result, 8);
}

TEST(the_longest_unused_makes_room)
{
    struct cache *cache = new_cache(FOREVER_MS, 0);
    int result;

    get(cache, "a", &result);
    fill(1);
    get(cache, "b", &result);
    fill(2);
    get(cache, "a", &result);
    get(cache, "c", &result);
    fill(3);
    get(cache, "a", &result);
    assert_int_equal(result, 1);
    get(cache, "b", &result);
    assert_int_equal(result, NO_ANSWER_YET);
    fill(2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(callers_share_one_load),
        cmocka_unit_test(a_load_from_before_a_change_is_not_believed),
        cmocka_unit_test(an_old_value_serves_when_the_store_fails_but_not_when_it_has_none),
        cmocka_unit_test(a_failure_spares_callers_the_wait_only_while_it_is_recent),
        cmocka_unit_test(the_longest_unused_makes_room),
    };

    loop_init();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
