#pragma once
#define _LIBC_LIMITS_H_ /* tells GCC's header that there is no other to include */
#include_next <limits.h>
