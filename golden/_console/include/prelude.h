// Forced into every C++ source: makes a program written for a Windows console behave here.
#pragma once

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

// A function on Linux, and a free name on Windows.
#define index index_

namespace gridmark {

// Time passes only when a program sleeps or looks at a clock. So a sleep returns at once, so does a
// loop that waits for the clock, and `srand(time(0))` deals the same game on every run.
inline long long milliseconds(long long passed) {
    static long long now = 0;
    return now += passed;
}
const long long TICK = 20;
const long long FIRST_SECOND = 1589716800;

// On Windows, Ctrl-Z ends the input once, and a program may clear the error and read on.
class Keyboard : public std::streambuf {
    int last = EOF;

    int uflow() override {
        std::clearerr(stdin);
        last = std::getc(stdin);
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
typedef int errno_t;
inline void _sleep(unsigned long) {}
inline errno_t localtime_s(tm *out, const time_t *time) { return !localtime_r(time, out); }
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
#include <functional>
#include <iomanip>
#include <numeric>
#include <sstream>
#endif
