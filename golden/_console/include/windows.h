// Stands in for the console calls of <windows.h>. A move of the cursor prints a newline, so that
// what is drawn in two places is not read as one line. Most other calls succeed and do nothing.
#pragma once

#include <cstring>
#include <iostream>
#include <type_traits>

typedef int BOOL, INT;
typedef char CHAR, TCHAR, *LPSTR, *LPTSTR;
typedef const char *LPCSTR, *LPCTSTR;
typedef wchar_t WCHAR, *LPWSTR;
typedef const wchar_t *LPCWSTR;
typedef unsigned char BYTE, UCHAR;
typedef short SHORT;
typedef unsigned short WORD, USHORT;
typedef unsigned UINT;
typedef long LONG;
typedef unsigned long DWORD, ULONG, COLORREF, *LPDWORD;
typedef void *HANDLE, *HWND, *HMENU, *LPVOID, *PVOID;

struct COORD { SHORT X, Y; };
struct POINT { LONG x, y; };
struct SMALL_RECT { SHORT Left, Top, Right, Bottom; };
struct RECT { LONG left, top, right, bottom; };
struct CHAR_INFO { union { WCHAR UnicodeChar; CHAR AsciiChar; } Char; WORD Attributes; };
struct CONSOLE_CURSOR_INFO { DWORD dwSize; BOOL bVisible; };
struct CONSOLE_SCREEN_BUFFER_INFO {
    COORD dwSize, dwCursorPosition;
    WORD wAttributes;
    SMALL_RECT srWindow;
    COORD dwMaximumWindowSize;
};
struct CONSOLE_SCREEN_BUFFER_INFOEX : CONSOLE_SCREEN_BUFFER_INFO {
    ULONG cbSize;
    WORD wPopupAttributes;
    BOOL bFullscreenSupported;
    COLORREF ColorTable[16];
};
struct CONSOLE_FONT_INFOEX {
    ULONG cbSize;
    DWORD nFont;
    COORD dwFontSize;
    UINT FontFamily, FontWeight;
    WCHAR FaceName[32];
};
typedef COORD _COORD, *PCOORD;
typedef SMALL_RECT _SMALL_RECT;
typedef CONSOLE_FONT_INFOEX *PCONSOLE_FONT_INFOEX;
typedef CONSOLE_SCREEN_BUFFER_INFO *PCONSOLE_SCREEN_BUFFER_INFO;

#define VOID void
#define WINAPI
#define TRUE 1
#define FALSE 0
#define MAX_PATH 260
#define TEXT(text) text
#define _T(text) text
#define RGB(r, g, b) ((r) | (g) << 8 | (b) << 16)
#define ZeroMemory(place, size) std::memset(place, 0, size)
#define INVALID_HANDLE_VALUE ((HANDLE)-1)
#define STD_INPUT_HANDLE ((DWORD)-10)
#define STD_OUTPUT_HANDLE ((DWORD)-11)
#define STD_ERROR_HANDLE ((DWORD)-12)

#define FOREGROUND_BLUE 0x01
#define FOREGROUND_GREEN 0x02
#define FOREGROUND_RED 0x04
#define FOREGROUND_INTENSITY 0x08
#define BACKGROUND_BLUE 0x10
#define BACKGROUND_GREEN 0x20
#define BACKGROUND_RED 0x40
#define BACKGROUND_INTENSITY 0x80
#define COMMON_LVB_REVERSE_VIDEO 0x4000
#define COMMON_LVB_UNDERSCORE 0x8000

#define ENABLE_PROCESSED_INPUT 0x0001
#define ENABLE_LINE_INPUT 0x0002
#define ENABLE_ECHO_INPUT 0x0004
#define ENABLE_WINDOW_INPUT 0x0008
#define ENABLE_MOUSE_INPUT 0x0010
#define ENABLE_INSERT_MODE 0x0020
#define ENABLE_QUICK_EDIT_MODE 0x0040
#define ENABLE_EXTENDED_FLAGS 0x0080
#define ENABLE_VIRTUAL_TERMINAL_INPUT 0x0200
#define ENABLE_PROCESSED_OUTPUT 0x0001
#define ENABLE_WRAP_AT_EOL_OUTPUT 0x0002
#define ENABLE_VIRTUAL_TERMINAL_PROCESSING 0x0004
#define DISABLE_NEWLINE_AUTO_RETURN 0x0008
#define CONSOLE_FULLSCREEN_MODE 1
#define CONSOLE_WINDOWED_MODE 2
#define CP_ACP 0
#define CP_UTF8 65001

#define SW_HIDE 0
#define SW_NORMAL 1
#define SW_SHOWNORMAL 1
#define SW_MAXIMIZE 3
#define SW_SHOWMAXIMIZED 3
#define SW_SHOW 5
#define SW_RESTORE 9
#define SM_CXSCREEN 0
#define SM_CYSCREEN 1
#define SB_BOTH 3
#define SB_HORZ 0
#define SB_VERT 1
#define HWND_TOP ((HWND)0)
#define SWP_NOSIZE 0x01
#define SWP_NOMOVE 0x02
#define SWP_NOZORDER 0x04
#define SWP_SHOWWINDOW 0x40
#define GWL_STYLE (-16)
#define WS_MAXIMIZEBOX 0x10000
#define WS_MINIMIZEBOX 0x20000
#define WS_SIZEBOX 0x40000
#define WS_THICKFRAME WS_SIZEBOX
#define FF_DONTCARE 0
#define FW_NORMAL 400
#define FW_BOLD 700
#define LF_FACESIZE 32
#define TMPF_TRUETYPE 4
#define MB_OK 0
#define MB_ICONERROR 0x10
#define MB_ICONWARNING 0x30
#define MB_ICONINFORMATION 0x40
#define SC_CLOSE 0xf060
#define SC_MAXIMIZE 0xf030
#define SC_MINIMIZE 0xf020
#define SC_SIZE 0xf000
#define MF_BYCOMMAND 0
#define WM_SYSKEYDOWN 0x104
#define SND_NODEFAULT 0x2
#define SND_NOSTOP 0x10
#define SND_SYNC 0x0
#define SND_ASYNC 0x1
#define SND_LOOP 0x8
#define SND_FILENAME 0x20000
#define VK_BACK 0x08
#define VK_RETURN 0x0d
#define VK_MENU 0x12
#define VK_ESCAPE 0x1b
#define VK_SPACE 0x20
#define VK_TAB 0x09
#define VK_SHIFT 0x10
#define VK_CONTROL 0x11
#define VK_F11 0x7a
#define KEYEVENTF_KEYUP 2
#define ERROR_ALREADY_EXISTS 183

inline HANDLE GetStdHandle(DWORD which) { return (HANDLE)-which; }
inline HWND GetConsoleWindow() { return (HWND)1; }
inline HWND GetDesktopWindow() { return (HWND)2; }
inline HWND GetForegroundWindow() { return GetConsoleWindow(); }
inline HMENU GetSystemMenu(HWND, BOOL) { return (HMENU)3; }
inline DWORD GetLastError() { return 0; }
inline DWORD GetTickCount() { return gridmark::milliseconds(gridmark::TICK); }
inline DWORD GetTickCount64() { return GetTickCount(); }
inline void Sleep(DWORD span) { gridmark::milliseconds(span); }
inline UINT GetConsoleCP() { return CP_UTF8; }
inline UINT GetConsoleOutputCP() { return CP_UTF8; }
inline int GetSystemMetrics(int which) { return which == SM_CXSCREEN ? 1920 : 1080; }
inline COORD GetLargestConsoleWindowSize(HANDLE) { return {240, 63}; }
inline BOOL GetConsoleMode(HANDLE, DWORD *mode) { return *mode = 7, TRUE; }
inline BOOL GetWindowRect(HWND, RECT *place) { return *place = {0, 0, 1920, 1080}, TRUE; }
inline BOOL GetConsoleCursorInfo(HANDLE, CONSOLE_CURSOR_INFO *info) { return *info = {25, TRUE}, TRUE; }
inline BOOL GetConsoleScreenBufferInfo(HANDLE, CONSOLE_SCREEN_BUFFER_INFO *info) {
    return *info = {{120, 30}, {0, 0}, 7, {0, 0, 119, 29}, {120, 30}}, TRUE;
}
#define GetConsoleScreenBufferInfoEx GetConsoleScreenBufferInfo

// No key is held down, so an animation that a key would skip runs to its end. A program that waits
// for a key in this way finds each one down at last, for one look.
inline SHORT GetKeyState(int) {
    static unsigned calls = 0;
    return ++calls % 100003 == 0 ? (SHORT)0x8001 : 0;
}
#define GetAsyncKeyState GetKeyState

inline BOOL SetConsoleCursorPosition(HANDLE, COORD) { return std::cout.put('\n'), TRUE; }
inline BOOL SetConsoleScreenBufferSize(HANDLE, COORD) { return TRUE; }
inline BOOL FillConsoleOutputAttribute(HANDLE, WORD, DWORD, COORD, DWORD *) { return TRUE; }
inline BOOL FillConsoleOutputCharacter(HANDLE, int, DWORD, COORD, DWORD *) { return TRUE; }
#define FillConsoleOutputCharacterA FillConsoleOutputCharacter
#define FillConsoleOutputCharacterW FillConsoleOutputCharacter

template <class Char> BOOL WriteConsole(HANDLE, const Char *text, DWORD length, DWORD *, void *) {
    for (DWORD i = 0; i < length; i++) std::cout.put(text[i] < 128 ? text[i] : '?');
    return TRUE;
}
#define WriteConsoleA WriteConsole
#define WriteConsoleW WriteConsole
template <class Char>
BOOL WriteConsoleOutputCharacter(HANDLE out, const Char *text, DWORD length, COORD at, DWORD *done) {
    return SetConsoleCursorPosition(out, at) && WriteConsole(out, text, length, done, nullptr);
}
#define WriteConsoleOutputCharacterA WriteConsoleOutputCharacter

#define GRIDMARK_SUCCEEDS(name) \
    template <class... A> BOOL name(const A &...) { return TRUE; }
GRIDMARK_SUCCEEDS(Beep)
GRIDMARK_SUCCEEDS(CloseHandle)
GRIDMARK_SUCCEEDS(CreateDirectory)
GRIDMARK_SUCCEEDS(CreateDirectoryA)
GRIDMARK_SUCCEEDS(DeleteMenu)
GRIDMARK_SUCCEEDS(DrawMenuBar)
GRIDMARK_SUCCEEDS(FlushConsoleInputBuffer)
GRIDMARK_SUCCEEDS(GetCurrentConsoleFontEx)
GRIDMARK_SUCCEEDS(GetWindowLong)
GRIDMARK_SUCCEEDS(GetWindowLongPtr)
GRIDMARK_SUCCEEDS(MessageBeep)
GRIDMARK_SUCCEEDS(MessageBox)
GRIDMARK_SUCCEEDS(MessageBoxA)
GRIDMARK_SUCCEEDS(MessageBoxW)
GRIDMARK_SUCCEEDS(MoveWindow)
GRIDMARK_SUCCEEDS(PlaySound)
GRIDMARK_SUCCEEDS(PlaySoundA)
GRIDMARK_SUCCEEDS(PlaySoundW)
GRIDMARK_SUCCEEDS(ScrollConsoleScreenBuffer)
GRIDMARK_SUCCEEDS(SendMessage)
GRIDMARK_SUCCEEDS(SetConsoleCP)
GRIDMARK_SUCCEEDS(SetConsoleCtrlHandler)
GRIDMARK_SUCCEEDS(SetConsoleCursorInfo)
GRIDMARK_SUCCEEDS(SetConsoleDisplayMode)
GRIDMARK_SUCCEEDS(SetConsoleMode)
GRIDMARK_SUCCEEDS(SetConsoleOutputCP)
GRIDMARK_SUCCEEDS(SetConsoleScreenBufferInfoEx)
GRIDMARK_SUCCEEDS(SetConsoleTextAttribute)
GRIDMARK_SUCCEEDS(SetConsoleTitle)
GRIDMARK_SUCCEEDS(SetConsoleTitleA)
GRIDMARK_SUCCEEDS(SetConsoleTitleW)
GRIDMARK_SUCCEEDS(SetConsoleWindowInfo)
GRIDMARK_SUCCEEDS(SetCurrentConsoleFontEx)
GRIDMARK_SUCCEEDS(SetWindowLong)
GRIDMARK_SUCCEEDS(SetWindowLongPtr)
GRIDMARK_SUCCEEDS(SetWindowPos)
GRIDMARK_SUCCEEDS(SetWindowText)
GRIDMARK_SUCCEEDS(SetWindowTextA)
GRIDMARK_SUCCEEDS(ShowScrollBar)
GRIDMARK_SUCCEEDS(ShowWindow)
GRIDMARK_SUCCEEDS(keybd_event)
GRIDMARK_SUCCEEDS(mciSendString)
GRIDMARK_SUCCEEDS(mciSendStringA)
GRIDMARK_SUCCEEDS(sndPlaySound)
GRIDMARK_SUCCEEDS(wcscpy_s)

// The real header has these as macros, which take two different types. As macros they would break
// the standard headers that are included later.
#if !defined(NOMINMAX) && !defined(GRIDMARK_FEWER_HEADERS)
template <class A, class B> typename std::common_type<A, B>::type min(const A &a, const B &b) {
    return a < b ? a : b;
}
template <class A, class B> typename std::common_type<A, B>::type max(const A &a, const B &b) {
    return a > b ? a : b;
}
#endif
