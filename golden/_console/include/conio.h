// Stands in for <conio.h>. Keys are read past the buffer that `cin` uses, as they are on Windows.
#pragma once

#include <cstdio>
#include <iostream>
#include <string>

namespace gridmark {
long read_keys(int file, void *into, unsigned long most) __asm__("read");
}

// A line of one character is that key alone, and an empty line is Enter.
inline int _getch() {
    static std::string keys;
    if (keys.empty()) {
        std::cout.flush();
        char line[256];
        long length = gridmark::read_keys(0, line, sizeof line);
        if (length <= 0) return '\x1a';
        keys.assign(line, length == 2 && line[1] == '\n' ? 1 : length);
    }
    int key = (unsigned char)keys[0];
    keys.erase(0, 1);
    return key == '\n' ? '\r' : key;
}

// No key is ever left over, and a loop that waits for one soon finds it.
inline int _kbhit() {
    static unsigned calls = 0;
    return ++calls % 100 == 0;
}

inline int _getche() { return _getch(); }
inline int _putch(int c) { return std::putchar(c); }
inline int _cputs(const char *text) { return std::fputs(text, stdout); }
inline int getch() { return _getch(); }
inline int getche() { return _getch(); }
inline int kbhit() { return _kbhit(); }
inline int putch(int c) { return _putch(c); }
