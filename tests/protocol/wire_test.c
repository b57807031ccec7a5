/* Records, and their trace. */
#include "protocol/trace.h"
#include "tests/support/check.h"

enum {
    FIELDS_MAX = 512
};

typedef struct record_kind {
    const char *name;
    uint16_t opcode;
    size_t struct_size;
    size_t described_size;
    void (*decode)(const plw_record *record, void *out);
} record_kind;

#define PLW_RECORD(name, ...)                                                                      \
    static void decode_##name(const plw_record *record, void *out)                                 \
    {                                                                                              \
        plw_msg_##name fields = plw_decode_##name(record);                                         \
        memcpy(out, &fields, sizeof fields);                                                       \
    }
#include "protocol/messages.def"

// NOLINTBEGIN(bugprone-macro-parentheses): the fields expand to the terms of one sum.
static const record_kind kinds[] = {
#define PLW_FIELD(type, name, summary) +sizeof(plw_wire_##type)
#define PLW_ARRAY(type, name, count, summary) +sizeof(plw_wire_##type) * (count)
#define PLW_RECORD(name, opcode, channel, summary, payload, fields)                                \
    {#name, opcode, sizeof(plw_msg_##name), 0 fields, decode_##name},
#include "protocol/messages.def"
};
// NOLINTEND(bugprone-macro-parentheses)

/* As a peer would send it whose version has this many bytes of fields. */
static void check_round_trip(const record_kind *kind, size_t fields_size)
{
    uint8_t sent[FIELDS_MAX], expected[FIELDS_MAX] = {0}, decoded[FIELDS_MAX], bytes[1024];
    for (size_t i = 0; i < sizeof sent; i++)
        sent[i] = (uint8_t)(1 + i % 251);
    memcpy(expected, sent, fields_size);
    plw_record record = {kind->opcode, sent, fields_size, "tail", 4};
    plw_record_write(&record, bytes);

    plw_reader reader = {(char *)bytes, plw_record_size(&record)};
    plw_record found;
    CHECK(plw_reader_next(&reader, &found) && reader.remaining == 0);
    CHECK_EQUAL(found.opcode, kind->opcode);
    CHECK(found.payload_size == 4 && memcmp(found.payload, "tail", 4) == 0);
    kind->decode(&found, decoded);
    CHECK_THAT(memcmp(decoded, expected, kind->struct_size) == 0, "%s with %zu bytes of fields",
               kind->name, fields_size);
}

TEST(every_record_survives_with_fewer_the_same_or_more_fields)
{
    for (size_t i = 0; i < PLW_COUNT(kinds); i++) {
        CHECK_EQUAL(kinds[i].struct_size, kinds[i].described_size);
        CHECK(kinds[i].struct_size + 16 <= FIELDS_MAX);
        CHECK_TEXT(plw_opcode_name(kinds[i].opcode), kinds[i].name);
        for (size_t size = 0; size <= kinds[i].struct_size + 16; size++)
            check_round_trip(&kinds[i], size);
    }
}

TEST(a_hello_has_the_fields_of_the_first_version_and_one_more)
{
    static const char expected[] = "\x1b\0\0\0\1\0\x11\0PLW\0\1\0\2\0\0\0\x10\0\0\0\0\0\0hi";
    plw_record hello = plw_with_text(PLW_MESSAGE(hello, PLW_MAGIC, 1, 2, 1 << 20), "hi");
    char bytes[sizeof expected - 1];
    CHECK_EQUAL(plw_record_size(&hello), sizeof bytes);
    plw_record_write(&hello, bytes);
    CHECK(memcmp(bytes, expected, sizeof bytes) == 0);
}

TEST(a_reader_stops_at_a_record_that_does_not_fit)
{
    char bytes[64];
    plw_record found, ack = PLW_MESSAGE(ack, 7);
    plw_record_write(&ack, bytes);
    for (size_t size = 0; size < plw_record_size(&ack); size++) {
        plw_reader reader = {bytes, size};
        CHECK(!plw_reader_next(&reader, &found) && reader.remaining == size);
    }
    static const plw_header impossible[] = {
        {0, 1, 0}, {7, 1, 0}, {16, 1, 9}, {UINT32_MAX, 1, 0}, {8, 1, UINT16_MAX}};
    for (size_t i = 0; i < PLW_COUNT(impossible); i++) {
        memcpy(bytes, &impossible[i], sizeof impossible[i]);
        CHECK(!plw_reader_next(&(plw_reader){bytes, sizeof bytes}, &found));
    }
}

static const char *traced(plw_record record)
{
    static plw_buffer line;
    plw_buffer_clear(&line);
    plw_trace_record(&record, &line);
    return plw_buffer_text(&line);
}

TEST(a_trace_names_fields_handles_and_statuses)
{
    CHECK_TEXT(traced(PLW_MESSAGE(write, plw_handle_make(3, 9), UINT64_MAX, 0)),
               "write storage=3#9 offset=18446744073709551615 stream=0");
    CHECK_TEXT(traced(PLW_MESSAGE(goodbye, PLW_ERROR_SERVER_BUSY)), "goodbye status=server_busy");
    CHECK_TEXT(traced(PLW_MESSAGE(goodbye, 999)), "goodbye status=unknown");
    CHECK_CONTAINS(traced(PLW_MESSAGE(launch, .grid = {1, 2, 3})), " grid=1,2,3 ");
    CHECK_TEXT(traced((plw_record){.opcode = 4000}), "unknown opcode=4000");
}

TEST(a_trace_shows_no_payload_and_no_control_character)
{
    CHECK_TEXT(traced(plw_with_text(PLW_MESSAGE(hello, 1, 2, 3, 4), "secret")),
               "hello magic=1 oldest_version=2 newest_version=3 window=4 is_cpu_only=0 +6");
    CHECK_CONTAINS(traced(PLW_MESSAGE(runtime, "a\033[2J", "b\n", 0)), "backend=a?[2J type=b? ");
}

TEST(a_trace_stops_where_the_fields_do)
{
    plw_record hello = plw_with_text(PLW_MESSAGE(hello, 1, 2, 3, 4), "secret");
    hello.fields_size = 7;
    CHECK_TEXT(traced(hello), "hello magic=1 oldest_version=2 +6");
}
