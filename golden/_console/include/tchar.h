// Stands in for <tchar.h>, with narrow characters.
#pragma once

typedef char TCHAR, _TCHAR;
#define _T(text) text
