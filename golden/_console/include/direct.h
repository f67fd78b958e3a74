// Stands in for <direct.h>.
#pragma once

#include <sys/stat.h>

inline int _mkdir(const char *path) { return mkdir(path, 0777); }
inline int mkdir(const char *path) { return _mkdir(path); }
