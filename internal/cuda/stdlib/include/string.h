#pragma once
#include <sys/types.h>
namespace std { using ::memcpy; using ::memset; }
