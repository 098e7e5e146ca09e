#include "common/core/loop.h"
#include "common/tokens/pass.h"
#include "tests/unit/unit.h"

static const char secret[] = "0123456789abcdef0123456789abcdef";

static struct pass longest_pass(void)
{
    struct pass pass = {.number = (1LL << 48) - 1, .score = (1LL << 52) - 1};

    memset(pass.event_id, 'e', sizeof pass.event_id - 1);
    memset(pass.customer.id, 'c', sizeof pass.customer.id - 1);
    memset(pass.customer.email, 'm', sizeof pass.customer.email - 1);
    pass.customer.is_guest = true;
    return pass;
}

TEST(the_longest_pass_opens_whole)
{
    struct pass sealed = longest_pass();
    struct pass opened;
    struct buffer token = {0};

    pass_seal(&token, PASS_RECEIPT, &sealed);
    assert_true(pass_open(&opened, PASS_RECEIPT, token.data));
    assert_string_equal(opened.event_id, sealed.event_id);
    assert_true(customer_equal(&opened.customer, &sealed.customer));
    assert_string_equal(opened.customer.email, sealed.customer.email);
    assert_int_equal(opened.number, sealed.number);
    assert_int_equal(opened.score, sealed.score);
    buffer_free(&token);
}

TEST(any_change_or_cut_spoils_it)
{
    struct pass pass = longest_pass();
    struct buffer token = {0};

    pass_seal(&token, PASS_ACCESS, &pass);
    for (size_t i = 0; i < token.size; i++) {
        char original = token.data[i];

        token.data[i] = original == 'A' ? 'B' : 'A';
        assert_false(pass_open(&pass, PASS_ACCESS, token.data));
        token.data[i] = '\0';
        assert_false(pass_open(&pass, PASS_ACCESS, token.data));
        token.data[i] = original;
    }
    assert_true(pass_open(&pass, PASS_ACCESS, token.data));
    buffer_free(&token);
}

TEST(it_opens_only_as_its_own_kind_and_under_its_own_secret)
{
    struct pass pass = longest_pass();
    struct buffer token = {0};

    pass_seal(&token, PASS_RECEIPT, &pass);
    assert_false(pass_open(&pass, PASS_ACCESS, token.data));
    passes_init((const char *[]){"another secret", NULL});
    assert_false(pass_open(&pass, PASS_RECEIPT, token.data));
    passes_init((const char *[]){secret, NULL});
    buffer_free(&token);
}

TEST(no_nonce_comes_twice_in_a_process_or_after_a_restart)
{
    struct pass pass = longest_pass();
    struct buffer tokens[600] = {0}; /* enough for a byte of the count to carry */

    for (size_t i = 0; i < COUNT_OF(tokens); i++) {
        if (i == COUNT_OF(tokens) / 2)
            passes_init((const char *[]){secret, NULL});
        pass_seal(&tokens[i], PASS_RECEIPT, &pass);
        for (size_t earlier = 0; earlier < i; earlier++)
            assert_string_not_equal(tokens[i].data, tokens[earlier].data);
    }
    for (size_t i = 0; i < COUNT_OF(tokens); i++)
        buffer_free(&tokens[i]);
}

/* Visitors hold these across an upgrade, so this one must open for ever. libsodium sealed it. */
TEST(a_version_1_receipt_still_opens)
{
    struct pass pass;

    assert_true(pass_open(&pass, PASS_RECEIPT,
                          "AVuUC2RlZmdoaWprbG1ub9uVw0nGwBW7cUWTTsEmimjPT1GTDlieHUxP"
                          "VtA_gI6WsQ4LDG2ITpbgwDDZcXGJ70Tzkg7tMJq6-YClp4Bz"));
    assert_string_equal(pass.event_id, "summer");
    assert_string_equal(pass.customer.id, "fan-1");
    assert_string_equal(pass.customer.email, "fan@example.com");
    assert_int_equal(pass.number, 7);
    assert_int_equal(pass.score, (15LL << 48) + 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_longest_pass_opens_whole),
        cmocka_unit_test(any_change_or_cut_spoils_it),
        cmocka_unit_test(it_opens_only_as_its_own_kind_and_under_its_own_secret),
        cmocka_unit_test(no_nonce_comes_twice_in_a_process_or_after_a_restart),
        cmocka_unit_test(a_version_1_receipt_still_opens),
    };

    loop_init();
    passes_init((const char *[]){secret, NULL});
    return cmocka_run_group_tests(tests, NULL, NULL);
}
