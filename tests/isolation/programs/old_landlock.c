/* Our own test library: preloaded, it says that the kernel has only the first version of Landlock,
 * as Linux 5.13 to 5.18 do. The kernel then enforces no more than that version's rights. */
#define _GNU_SOURCE
#include <dlfcn.h>

enum { LANDLOCK_CREATE_RULESET = 444, ASK_VERSION = 1 };

typedef long Call(long, long, long, long, long, long, long);

long syscall(long number, long a, long b, long c, long d, long e, long f) {
    static Call *real;
    if (number == LANDLOCK_CREATE_RULESET && (unsigned)c == ASK_VERSION) return 1;
    if (!real) real = (Call *)dlsym(RTLD_NEXT, "syscall");
    return real(number, a, b, c, d, e, f);
}
