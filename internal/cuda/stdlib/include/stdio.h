#pragma once
#include <sys/types.h>
namespace std { using ::printf; }
