#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
if [ -d "$here/source" ]; then source=$here/source; else source=$here; fi

export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install -y --no-install-recommends \
    build-essential cargo cmake default-jdk-headless junit4 libgtest-dev patchelf python3 \
    python3-pytest rustc valgrind

# gridmark may come from a newer system than this one. Then it runs on that system's libraries,
# which came with it.
chmod +x "$source/gridmark"
if ! "$source/gridmark" --version; then
    chmod +x "$source"/lib/ld-*
    patchelf --set-interpreter "$source"/lib/ld-* "$source/gridmark"
    patchelf --force-rpath --set-rpath "$source/lib" "$source/gridmark"
fi

# A fault shows here, to the instructor, before any student meets it.
"$source/gridmark" list "$source/suite" > /dev/null
