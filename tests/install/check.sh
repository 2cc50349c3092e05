#!/bin/sh
# Installs from a source archive, or from a folder of source, and uses only what was installed.
set -eu
source=$(realpath "${1:?usage: check.sh ARCHIVE-OR-FOLDER}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix=$scratch/prefix
: "${MAKE:=make}" "${CC:=cc}" "${CXX:=c++}"

fail() {
    echo "failed: $*" >&2
    exit 1
}

if [ -f "$source" ]; then
    tar -xzf "$source" -C "$scratch"
    source=$(echo "$scratch"/modvm-*)
fi
cp -R "$source/docs/examples" "$scratch/examples"
$MAKE -s -C "$source" install BUILD=build PREFIX="$prefix" >/dev/null
$MAKE -s -C "$source" install BUILD=build PREFIX=/usr DESTDIR="$scratch/a stage" >/dev/null
cd "$scratch"

[ "$(cd prefix && find . | sort)" = "$(cd "a stage/usr" && find . | sort)" ] || fail "DESTDIR gets other files"
grep -qx 'libdir=/usr/lib' "a stage/usr/lib/pkgconfig/modvm.pc" || fail "DESTDIR shows in modvm.pc"
"$prefix/bin/modvm" test examples || fail "the command does not run the examples"
[ -z "$(groff -man -ww -z "$prefix/share/man/man1/modvm.1" 2>&1)" ] || fail "groff is missing, or faults the man page"

readelf -d "$prefix/lib/libmodvm.so" | grep -q 'soname: \[libmodvm.so.0\]' || fail "there is no soname"
declared=$(grep -o '^MODVM_API [^(]*(' "$prefix/include/modvm.h" | grep -o 'modvm_[a-z_]*' | sort)
[ "$(nm -D --defined-only "$prefix/lib/libmodvm.so" | awk '{print $3}' | sort)" = "$declared" ] ||
    fail "the shared library exports other symbols than modvm.h declares"
[ "$(nm -g --defined-only "$prefix/lib/libmodvm.a" | awk 'NF == 3 {print $3}' | sort)" = "$declared" ] ||
    fail "the static library exports other symbols than modvm.h declares"

export PKG_CONFIG_PATH="$prefix/lib/pkgconfig"
[ "modvm $(pkg-config --modversion modvm)" = "$("$prefix/bin/modvm" --version)" ] || fail "the versions differ"
for compiler in "$CC -std=c99" "$CXX -std=c++11 -x c++"; do
    build="$compiler -Wall -Wextra -Wpedantic -Werror examples/hosts/host.c"
    $build $(pkg-config --cflags --libs modvm) -o shared
    $build -static $(pkg-config --static --cflags --libs modvm) -o static
    LD_LIBRARY_PATH="$prefix/lib" ./shared | grep -qx 'After BOS takes its toll: 135' || fail "$compiler, shared"
    ./static | grep -qx 'After BOS takes its toll: 135' || fail "$compiler, static"
done

$MAKE -s -C "$source" uninstall PREFIX="$prefix"
$MAKE -s -C "$source" uninstall PREFIX=/usr DESTDIR="$scratch/a stage"
[ -z "$(find prefix "a stage" ! -type d)" ] || fail "uninstall leaves files"
echo "installed, used and uninstalled"
