// Forced into every C++ source: makes a program written for a Windows console behave here.
#pragma once

// A function that lacks its `return` went back to its caller under the compilers of the day. From
// version 13, GCC makes it crash.
#if __GNUC__ >= 13
#pragma GCC optimize("no-unreachable-traps")
#endif

// The program's own code stays unoptimised, but the library's need not: one that passes its board by
// value would spend most of its time limit on copying vectors.
#if !defined(__clang__) && !defined(__SANITIZE_ADDRESS__)
#define GRIDMARK_FAST_LIBRARY
#pragma GCC push_options
#pragma GCC optimize("O1", "inline")
#endif

// A read past the end of a vector is reported to gridmark, and the program goes on. This must come
// before the containers are included.
#if __has_include(<debug/assertions.h>)
#include <bits/c++config.h>
#include <debug/assertions.h>
namespace gridmark {
inline void report_bad_index();
}
#undef __glibcxx_requires_subscript
#undef __glibcxx_requires_nonempty
#define __glibcxx_requires_subscript(index) ((index) < this->size() ? void() : gridmark::report_bad_index())
#define __glibcxx_requires_nonempty() __glibcxx_requires_subscript(0)
#endif

#include <cctype>

// With <locale>, `toupper` is overloaded and cannot be passed to std::transform, as it can with
// Visual C++. Renaming the forms that take two arguments leaves one function of that name.
#define GRIDMARK_THIRD(a, b, c, ...) c
#define toupper(...) GRIDMARK_THIRD(__VA_ARGS__, toupper_of_two, toupper, )(__VA_ARGS__)
#define tolower(...) GRIDMARK_THIRD(__VA_ARGS__, tolower_of_two, tolower, )(__VA_ARGS__)
#define isalpha(...) GRIDMARK_THIRD(__VA_ARGS__, isalpha_of_two, isalpha, )(__VA_ARGS__)
#define isalnum(...) GRIDMARK_THIRD(__VA_ARGS__, isalnum_of_two, isalnum, )(__VA_ARGS__)
#define isdigit(...) GRIDMARK_THIRD(__VA_ARGS__, isdigit_of_two, isdigit, )(__VA_ARGS__)
#define isspace(...) GRIDMARK_THIRD(__VA_ARGS__, isspace_of_two, isspace, )(__VA_ARGS__)
#define isupper(...) GRIDMARK_THIRD(__VA_ARGS__, isupper_of_two, isupper, )(__VA_ARGS__)
#define islower(...) GRIDMARK_THIRD(__VA_ARGS__, islower_of_two, islower, )(__VA_ARGS__)
#define ispunct(...) GRIDMARK_THIRD(__VA_ARGS__, ispunct_of_two, ispunct, )(__VA_ARGS__)

// What Visual C++'s own headers bring in, so that programs use it without asking.
#include <cfloat>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <iostream>
#include <limits>
#include <stdexcept>
#include <string>
#include <utility>
// These take names such as `count` and `y1`, which a program for MinGW may have as its own. A build
// that fails is tried again without them.
#ifndef GRIDMARK_FEWER_HEADERS
#include <algorithm>
#include <chrono>
#include <cmath>
#include <iterator>
#include <memory>
#include <tuple>
#include <vector>
#endif

#ifdef GRIDMARK_FAST_LIBRARY
#pragma GCC pop_options
#endif

// A function on Linux, and a free name on Windows.
#define index index_

// Programs keep the result of `rand` in a `short`, which is wide enough on Windows.
#undef RAND_MAX
#define RAND_MAX 0x7fff

namespace gridmark {

// A terminal's control sequence, so that it is no part of any prompt. A loop sends it only once
// between two lines of input.
inline bool &bad_index_reported() {
    static bool reported = false;
    return reported;
}
inline void report_bad_index() {
    if (!bad_index_reported()) std::fputs("\x1b]gridmark:bad-index\a", stdout), std::fflush(stdout);
    bad_index_reported() = true;
}

// Time passes only when a program sleeps, looks at a clock or reads a line. So a sleep returns at
// once, so does a loop that waits for the clock, and `srand(time(0))` deals the same game on every run.
inline long long milliseconds(long long passed) {
    static long long now = 0;
    return now += passed;
}
const long long TICK = 20, TYPING = 1000;
const long long FIRST_SECOND = 1589716800;

// On Windows, Ctrl-Z ends the input once, and a program may clear the error and read on.
class Keyboard : public std::streambuf {
    int last = EOF;

    int uflow() override {
        std::clearerr(stdin);
        last = std::getc(stdin);
        if (last == '\n') milliseconds(TYPING), bad_index_reported() = false;
        if (last != '\x1a') return last;
        std::getc(stdin);
        return last = EOF;
    }
    int underflow() override { return uflow() == EOF ? EOF : std::ungetc(last, stdin); }
    int pbackfail(int c) override { return std::ungetc(c == EOF ? last : c, stdin); }
};

// With both streams buffered by line, as at a terminal, any read first shows the prompt.
struct Console {
    Console() {
        std::setvbuf(stdin, nullptr, _IOLBF, BUFSIZ);
        std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
        std::cin.rdbuf(new Keyboard);
    }
};
inline Console &open_console() {
    static Console only;
    return only;
}
static Console &console = open_console();

// These take the place of the C library's functions at link time, under other names in C++.
#define GRIDMARK_REPLACE(type, name, parameters)                        \
    __attribute__((weak)) type own_##name parameters __asm__(#name); \
    type own_##name parameters

GRIDMARK_REPLACE(int, system, (const char *)) { return 0; }
GRIDMARK_REPLACE(unsigned, sleep, (unsigned seconds)) { return milliseconds(seconds * 1000LL), 0; }
GRIDMARK_REPLACE(int, usleep, (unsigned micros)) { return milliseconds(micros / 1000), 0; }
GRIDMARK_REPLACE(int, nanosleep, (const timespec *span, timespec *)) {
    return milliseconds(span->tv_sec * 1000LL + span->tv_nsec / 1000000), 0;
}
GRIDMARK_REPLACE(clock_t, clock, ()) { return milliseconds(TICK) * (CLOCKS_PER_SEC / 1000); }
GRIDMARK_REPLACE(time_t, time, (time_t *copy)) {
    time_t now = FIRST_SECOND + milliseconds(TICK) / 1000;
    return copy ? *copy = now : now;
}
GRIDMARK_REPLACE(int, clock_gettime, (clockid_t, timespec *time)) {
    long long now = milliseconds(TICK);
    time->tv_sec = FIRST_SECOND + now / 1000;
    time->tv_nsec = now % 1000 * 1000000;
    return 0;
}

// The generator of the Windows runtime. `std::random_device` gives one fixed sequence too.
inline unsigned &seed() {
    static unsigned state = 1;
    return state;
}
GRIDMARK_REPLACE(void, srand, (unsigned value)) { seed() = value; }
GRIDMARK_REPLACE(int, rand, ()) { return (seed() = seed() * 214013 + 2531011) >> 16 & RAND_MAX; }
GRIDMARK_REPLACE(unsigned, _ZNSt13random_device9_M_getvalEv, (void *)) {
    static unsigned long long state = FIRST_SECOND;
    return (state = state * 6364136223846793005 + 1442695040888963407) >> 32;
}

// On Windows a character's classes fit in a byte, so `(char)isalpha(c)` is true of a letter. The
// GNU library's flags lie above that byte.
enum CharacterClass { UPPER = 1, LOWER = 2, DIGIT = 4, SPACE = 8, PUNCTUATION = 16, CONTROL = 32 };
inline int class_of(int c) {
    if (c >= 'A' && c <= 'Z') return UPPER;
    if (c >= 'a' && c <= 'z') return LOWER;
    if (c >= '0' && c <= '9') return DIGIT;
    if (c > ' ' && c < 127) return PUNCTUATION;
    if (c == ' ') return SPACE;
    if (c >= '\t' && c <= '\r') return SPACE | CONTROL;
    return c >= 0 && c <= 127 ? CONTROL : 0;
}
GRIDMARK_REPLACE(int, isupper, (int c)) { return class_of(c) & UPPER; }
GRIDMARK_REPLACE(int, islower, (int c)) { return class_of(c) & LOWER; }
GRIDMARK_REPLACE(int, isalpha, (int c)) { return class_of(c) & (UPPER | LOWER); }
GRIDMARK_REPLACE(int, isdigit, (int c)) { return class_of(c) & DIGIT; }
GRIDMARK_REPLACE(int, isalnum, (int c)) { return class_of(c) & (UPPER | LOWER | DIGIT); }
GRIDMARK_REPLACE(int, isspace, (int c)) { return class_of(c) & SPACE; }
GRIDMARK_REPLACE(int, ispunct, (int c)) { return class_of(c) & PUNCTUATION; }
GRIDMARK_REPLACE(int, iscntrl, (int c)) { return class_of(c) & CONTROL; }

}  // namespace gridmark

// Visual C++'s additions to the standard headers.
#define __int64 long long
#define __cdecl
#define __stdcall
#define _countof(array) (sizeof(array) / sizeof((array)[0]))
#define _stricmp strcasecmp
#define _strcmpi strcasecmp
#define stricmp strcasecmp
#define printf_s printf
#define scanf_s scanf
#define sscanf_s sscanf
#define _fileno fileno
#define _strdup strdup
#define _strnicmp strncasecmp
#define strtok_s strtok_r
#define fprintf_s fprintf
typedef int errno_t;
inline void _sleep(unsigned long) {}
inline errno_t localtime_s(tm *out, const time_t *time) { return !localtime_r(time, out); }
inline errno_t ctime_s(char *out, size_t, const time_t *time) { return !ctime_r(time, out); }
inline errno_t fopen_s(FILE **out, const char *name, const char *mode) {
    return !(*out = std::fopen(name, mode));
}
inline errno_t strcpy_s(char *to, size_t size, const char *from) {
    return std::snprintf(to, size, "%s", from), 0;
}
template <size_t N> errno_t strcpy_s(char (&to)[N], const char *from) { return strcpy_s(to, N, from); }
template <class... A> int sprintf_s(char *to, size_t size, const char *format, A... values) {
    return std::snprintf(to, size, format, values...);
}
template <size_t N, class... A> int sprintf_s(char (&to)[N], const char *format, A... values) {
    return std::snprintf(to, N, format, values...);
}

// A build that fails is also tried with these, for a program that includes them under
// `#ifdef _WIN32` and calls them outside it.
#ifdef GRIDMARK_MORE_HEADERS
#include <conio.h>
#include <windows.h>
#include <array>
#include <cassert>
#include <fstream>
#include <functional>
#include <iomanip>
#include <map>
#include <numeric>
#include <random>
#include <set>
#include <sstream>
#include <thread>
#endif
