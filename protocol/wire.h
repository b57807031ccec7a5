/* Records as they travel: an 8-byte header, the fields of messages.def, then a payload. */
#ifndef PLW_PROTOCOL_WIRE_H
#define PLW_PROTOCOL_WIRE_H

#include "protocol/support/buffer.h"

#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Records and tensors are copied as they lie in memory, which must be little-endian."
#endif

enum {
    PLW_MAGIC = 0x00574c50,
    PLW_OLDEST_VERSION = 1,
    PLW_NEWEST_VERSION = 2,
    PLW_VERSION_WITH_SWITCH_RECORDING = 2,
    PLW_VERSION_WITH_PROCEED = 2,
    PLW_VERSION_WITH_EXACT_VARIABLES = 2,
    PLW_VERSION_WITH_TRIM_CACHE = 2,
    PLW_VERSION_WITH_REASONS = 2,
    PLW_VERSION_WITH_FLAGS = 2,
    PLW_VERSION_WITH_64_BIT_PROGRAMS = 2,
    PLW_VERSION_WITH_ADDRESSES = 2,
    PLW_VERSION_WITH_LIMITS = 2,
    PLW_VERSION_WITH_LASTING_OBJECTS = 2,
    PLW_VERSION_WITH_CALLS = 2,
    PLW_VERSION_WITH_QUEUED_COMPILES = 2,

    /* Bulk data moves in pieces of this size, which loopback TCP carries fastest. */
    PLW_PIECE_SIZE = 256 * 1024,
    PLW_MESSAGE_MAX = PLW_PIECE_SIZE + 1024,
    PLW_HELLO_MAX = 2048,
    PLW_SECRET_SIZE = 32,
    PLW_ARGUMENT_BYTES_MAX = 32 * 1024,
    PLW_COMPILE_INPUT_MAX = 16 * 1024 * 1024,
    PLW_HANDLES_MAX = 1 << 24,
    PLW_RECORDING_BYTES_MAX = 64 * 1024 * 1024,
    /* Changes to mapped memory travel as pages, and this many bytes of them end one result. */
    PLW_PAGE_SIZE = 4096,
    PLW_CHANGES_MAX = 16 * 1024 * 1024,
    PLW_VARIABLES_MAX = 64,
    PLW_BENCHMARK_RUNS_MAX = 10000,
    PLW_PROGRAM_VERSION = 2,

    /* A receiver acknowledges after this much at the latest. The smallest window leaves room for
     * that and a whole message more, so a sender that waits for credit always gets it. */
    PLW_ACK_BYTES = 512 * 1024,
    PLW_ACK_MESSAGES = 256,
    PLW_WINDOW_MIN = 1024 * 1024,
    PLW_WINDOW_DEFAULT = 32 * 1024 * 1024,
};

/* The values of a `variable` record's `is_real`. */
enum {
    PLW_VARIABLE_INT64,
    PLW_VARIABLE_FLOAT64,
    PLW_VARIABLE_UINT64,
};

typedef uint8_t plw_wire_u8;
typedef uint16_t plw_wire_u16;
typedef uint32_t plw_wire_u32;
typedef uint64_t plw_wire_u64;
typedef double plw_wire_f64;
typedef uint32_t plw_wire_status;
typedef char plw_wire_char;

/* A slot in the low 24 bits and its generation, never zero, above them. */
typedef uint64_t plw_wire_handle;

static inline uint32_t plw_handle_slot(plw_wire_handle handle)
{
    return handle % PLW_HANDLES_MAX;
}

static inline uint64_t plw_handle_generation(plw_wire_handle handle)
{
    return handle / PLW_HANDLES_MAX;
}

static inline plw_wire_handle plw_handle_make(uint32_t slot, uint64_t generation)
{
    return generation * PLW_HANDLES_MAX + slot;
}

typedef enum plw_opcode {
#define PLW_RECORD(name, opcode, ...) PLW_OP_##name = (opcode),
#include "protocol/messages.def"
} plw_opcode;

#define PLW_FIELD(type, name, summary) plw_wire_##type name;
#define PLW_ARRAY(type, name, count, summary) plw_wire_##type name[count];
#define PLW_RECORD(name, opcode, channel, summary, payload, fields)                                \
    typedef struct __attribute__((packed)) plw_msg_##name {                                        \
        fields                                                                                     \
    } plw_msg_##name;
#include "protocol/messages.def"

/* The fields with which every numbered message begins. */
typedef plw_msg_batch plw_envelope;

typedef struct plw_header {
    uint32_t size; /* of the whole record */
    uint16_t opcode;
    uint16_t fields_size;
} plw_header;

/* A record to be written, or one that was read. The pointers are borrowed. */
typedef struct plw_record {
    uint16_t opcode;
    const void *fields;
    size_t fields_size;
    const void *payload;
    size_t payload_size;
} plw_record;

/* A record without a payload, from designated fields. It lives until the end of the block. */
#define PLW_MESSAGE(name, ...)                                                                     \
    ((plw_record){.opcode = PLW_OP_##name,                                                         \
                  .fields = &(plw_msg_##name){__VA_ARGS__},                                        \
                  .fields_size = sizeof(plw_msg_##name)})

static inline plw_record plw_with_payload(plw_record record, const void *payload, size_t size)
{
    record.payload = payload;
    record.payload_size = size;
    return record;
}

static inline plw_record plw_with_text(plw_record record, const char *text)
{
    return plw_with_payload(record, text, strlen(text));
}

static inline size_t plw_record_size(const plw_record *record)
{
    return sizeof(plw_header) + record->fields_size + record->payload_size;
}

/* Writes the record and returns where its payload lies. A NULL payload is left to the caller. */
static inline void *plw_record_write(const plw_record *record, void *out)
{
    plw_header header = {(uint32_t)plw_record_size(record), record->opcode,
                         (uint16_t)record->fields_size};
    char *fields = (char *)out + sizeof header;
    memcpy(out, &header, sizeof header);
    memcpy(fields, record->fields, record->fields_size);
    if (record->payload)
        memcpy(fields + record->fields_size, record->payload, record->payload_size);
    return fields + record->fields_size;
}

void plw_record_append(plw_buffer *buffer, plw_record record);

/* Copies a record's fields to a struct. Those that an older peer did not send become zero. */
static inline void plw_record_fields(const plw_record *record, void *out, size_t size)
{
    if (record->fields_size >= size) {
        memcpy(out, record->fields, size);
        return;
    }
    memset(out, 0, size);
    memcpy(out, record->fields, record->fields_size);
}

/* plw_decode_hello(record) and so on. */
#define PLW_RECORD(name, ...)                                                                      \
    static inline plw_msg_##name plw_decode_##name(const plw_record *record)                       \
    {                                                                                              \
        plw_msg_##name fields;                                                                     \
        plw_record_fields(record, &fields, sizeof fields);                                         \
        return fields;                                                                             \
    }
#include "protocol/messages.def"

static inline bool plw_header_is_consistent(const plw_header *header)
{
    return header->size >= sizeof *header + header->fields_size;
}

/* The record that `header` describes, whose bytes, header included, begin at `bytes`. */
static inline plw_record plw_record_view(const plw_header *header, const void *bytes)
{
    const char *fields = (const char *)bytes + sizeof *header;
    return (plw_record){header->opcode, fields, header->fields_size, fields + header->fields_size,
                        header->size - sizeof *header - header->fields_size};
}

/* Walks a run of whole records. */
typedef struct plw_reader {
    const char *next;
    size_t remaining;
} plw_reader;

/* False at the end, and at a record that does not fit: then `remaining` is not zero. */
bool plw_reader_next(plw_reader *reader, plw_record *out);

/* Copies the payload as a string, cut to fit. */
void plw_record_text(const plw_record *record, char *text, size_t capacity);

/* The failure that a record reports, from two of its fields and the text in its payload. */
plw_error plw_record_error(const plw_record *record, plw_wire_status status, plw_reason reason);

/* What a `part` record holds. */
typedef enum plw_part_kind {
    PLW_PART_SOURCE = 1,
    PLW_PART_FILE_NAME = 2,
    PLW_PART_KERNEL = 3,
    PLW_PART_LOG = 4,
    PLW_PART_CODE = 5,
    PLW_PART_SIGNATURES = 6,
    PLW_PART_RESOURCES = 7,
    PLW_PART_DEFINE = 8,
    PLW_PART_HEADER_NAME = 9,
    PLW_PART_HEADER_TEXT = 10,
    PLW_PART_COMPILER = 11,
    PLW_PART_CHECKED = 12,
    PLW_PART_PROGRAM = 13,
    PLW_PART_UNIT_NAME = 14,
    PLW_PART_UNIT_TEXT = 15,
    PLW_PART_FLAG = 16,
} plw_part_kind;

/* The first part of a kind among whole parts, or one with an empty payload. */
plw_record plw_find_part(const void *bytes, size_t size, plw_part_kind kind);

/* Overwrites the envelope of an encoded numbered message. */
static inline void plw_envelope_stamp(void *message, plw_envelope envelope)
{
    memcpy((char *)message + sizeof(plw_header), &envelope, sizeof envelope);
}

/* As the only listed kernel of an image, it asks for all that the image has, with no declarations.
 */
#define PLW_EVERY_KERNEL "*"

#endif
