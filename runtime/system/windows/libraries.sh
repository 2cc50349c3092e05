#!/bin/sh
# usage: CFLAGS=... libraries.sh TRIPLET SOURCES PREFIX PACKAGE
# Cross-builds SOURCES/PACKAGE as a static library, and installs it under PREFIX.
set -eu
triplet=$1 source=$2/$4 prefix=$3 package=$4
work=$prefix/work/$package
unset CC CPPFLAGS LDFLAGS MAKEFLAGS MAKELEVEL DESTDIR

with_cmake() {
    cmake -G 'Unix Makefiles' -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER="$triplet-gcc" \
        -DCMAKE_FIND_ROOT_PATH="$prefix" -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY \
        -DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib \
        -DBUILD_SHARED_LIBS=OFF "$@" && make install
}

build() {
    case $package in
    pcre2)
        with_cmake "$source" -DPCRE2_BUILD_PCRE2_8=OFF -DPCRE2_BUILD_PCRE2_16=ON -DPCRE2_BUILD_PCRE2GREP=OFF \
            -DPCRE2_BUILD_TESTS=OFF -DPCRE2_SUPPORT_JIT=OFF -DPCRE2_NEWLINE=LF
        ;;
    utf8proc) with_cmake "$source" ;;
    libyaml) with_cmake "$source" -DBUILD_TESTING=OFF ;;
    jansson) with_cmake "$source" -DJANSSON_BUILD_DOCS=OFF -DJANSSON_EXAMPLES=OFF -DJANSSON_WITHOUT_TESTS=ON ;;
    expat)
        # Debian's patches need these two macros to be 1, which only autoconf sees to.
        with_cmake "$source/expat" -DEXPAT_DTD=OFF -DCMAKE_C_FLAGS="$CFLAGS -DXML_DTD=1 -DXML_GE=1" \
            -DEXPAT_SHARED_LIBS=OFF -DEXPAT_BUILD_TOOLS=OFF \
            -DEXPAT_BUILD_EXAMPLES=OFF -DEXPAT_BUILD_TESTS=OFF -DEXPAT_BUILD_DOCS=OFF
        ;;
    lz4) with_cmake "$source/build/cmake" -DLZ4_BUILD_CLI=OFF -DLZ4_BUILD_LEGACY_LZ4C=OFF ;;
    libffi)
        # libtool cannot take a folder whose name has a space, so it is given relative ones.
        cp -pR "$source/." . && ./configure --host="$triplet" --prefix=/ --disable-shared --disable-docs \
            --disable-builddir --disable-multi-os-directory && make &&
            cp .libs/libffi.a "$prefix/lib" && cp include/ffi.h include/ffitarget.h "$prefix/include"
        ;;
    xxhash) cp "$source/xxhash.h" "$prefix/include" ;;
    *) echo "no rule for $package" && return 1 ;;
    esac
}

echo "BUILD $package for $triplet"
rm -rf "$work"
mkdir -p "$work" "$prefix/include" "$prefix/lib"
cd "$work"
build >build.log 2>&1 || {
    tail -n 30 build.log >&2
    echo "$package did not build: see $work/build.log" >&2
    exit 1
}
