#pragma once
#define NAME_SIZE 11
#define UNUSED 1
typedef struct stamp stamp;
struct stamp { double seconds; _Bool is_local; };
struct unused { int a; };
