#!/bin/sh
# usage: fetch.sh FOLDER PACKAGE...
# Unpacks Debian's source package of each name as FOLDER/PACKAGE. apt gets a list of sources and a state of
# its own in there, so this needs no root and leaves the system's configuration alone.
set -eu
mkdir -p "$1"
cd "$1"
shift
state=$PWD/apt

private_apt() {
    tool=apt-$1
    shift
    "$tool" -qq -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts="$state/none" \
        -o Dir::State::Lists="$state/lists" -o Dir::Cache="$state/cache" -o APT::Sandbox::User="$(id -un)" "$@"
}

mkdir -p "$state/lists/partial" "$state/cache" "$state/none"
# shellcheck disable=SC2016 # these variables are apt's
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Identifier: Packages' \
    'Origin: Debian' 'Component: main' | sort -u >"$state/sources.list"
if [ ! -s "$state/sources.list" ]; then
    echo "apt knows no Debian archive: this needs Debian, after 'apt-get update'" >&2
    exit 1
fi
private_apt get update

# The newest version that the archive still holds: a mirror may list an update before it has the files.
download() {
    for version in $(private_apt cache showsrc --only-source "$1" | sed -n 's/^Version: //p' | sort -ruV); do
        rm -rf download
        mkdir download
        (cd download && private_apt get source --only-source --download-only "$1=$version" >/dev/null) && return
        echo "warning: the archive lacks the source of $1 $version; trying an earlier version" >&2
    done
    return 1
}

for package; do
    [ -d "$package" ] && continue
    download "$package"
    echo "FETCH $package $version"
    # apt has checked the files against the signed index; dpkg-source lacks the maintainers' keys, and says so.
    dpkg-source --no-copy -x download/*.dsc download/unpacked >download/log 2>&1 || { cat download/log; exit 1; }
    mv download/unpacked "$package"
done
rm -rf download
