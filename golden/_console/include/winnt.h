// A part of <windows.h>, which some programs include by itself.
#include <windows.h>
