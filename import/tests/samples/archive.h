/* The headers of a made-up archive. */

#ifndef ARCHIVE_H
#define ARCHIVE_H

#include <stdint.h>
#include "common.h"

#ifdef __cplusplus
extern "C" {
#endif

#define MAGIC "ARC1"
#define HIGH_BIT (1u << 31) /* the last flag */
#define ALL_BITS (~0u)
#define TWICE(x) ((x) * 2)
#define ARRAY(type, name, n) type name##_list[TWICE(n)]

typedef uint16_t arc_id; // names an entry
typedef unsigned int uint32;

/** How an entry is packed. */
typedef enum { STORED, DEFLATED = 8, /* as in zip */ LATEST = DEFLATED } method;
enum { FIRST_ID = -1 };

struct entry {
    /* What the user sees. */
    char name[NAME_SIZE];
    arc_id id, parent;   /* 0 for none */
    method how;
    unsigned kind : 3, : 2, level : 4;
    signed char bias : 5;
    struct { int16_t x, y; } corner;
    struct { uint8_t r; uint32 g; };
    union { float real; uint8_t raw[6]; } value;
    struct entry *next;
#if WITH_TIMES
    stamp made;
#else
    ARRAY(uint8_t, spare, 2);
#endif
    stamp changed;
    uint16_t port; /* in network byte order */
};

#pragma pack(push, 1)
typedef struct header_s {
    uint8_t version;
    __be32 count;
    struct entry entries[];
} header;
#pragma pack(pop)

struct __attribute__((packed)) tight { char a; long b; };
struct [[gnu::packed]] modern { char a; short b = 1; };
#ifdef _MSC_VER
#pragma pack(1)
#endif
struct marked { char a; int b; } PACKED;
struct table { uint8_t count; uint32_t items[count]; };
struct partial { int known; mystery unknown; int later; };
struct broken { int a b; };
union either { int a; char b; };

int open_archive(const char *path);

#ifdef __cplusplus
}
#endif
#endif
