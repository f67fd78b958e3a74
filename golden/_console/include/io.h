// Stands in for <io.h>.
#pragma once

#define _O_TEXT 0x4000
#define _O_BINARY 0x8000
inline int _setmode(int, int) { return _O_TEXT; }
inline int _isatty(int) { return 1; }
