#pragma once
#include <cstddef>
#include <sys/types.h>
#undef offsetof // libcu++'s is no constant
#define offsetof(type, member) ((size_t)__INTADDR__(&((type *)0)->member))
