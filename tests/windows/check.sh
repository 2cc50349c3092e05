#!/usr/bin/env bash
# usage: check.sh WINE BUILD TARGET ZIP
# Unpacks a Windows build, and compares what it does under wine with what the Linux build in BUILD does.
set -u
wine=$1 build=$2 target=$3 zip=$4
root=$PWD examples=$PWD/docs/examples
export WINEPREFIX=$target/wine WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml= LC_ALL=C.UTF-8
unset DISPLAY NO_COLOR
scratch=$(mktemp -d)
trap 'exec 3>&-; wait; rm -rf "$scratch"' EXIT
export XDG_CACHE_HOME=$scratch/cache
cd "$scratch" && unzip -q "$zip" && mv modvm-* 'программа 日本' || exit 1
package="$scratch/программа 日本"
cp -R "$examples"/. .
failures=0

linux() { "$build/modvm" "$@" 2>&1; }
windows() { "$wine" "$package/modvm.exe" "$@" 2>&1; }
without_returns() { tr -d '\r'; }

# expect NAME WANTED FOUND
expect() {
    if [ -n "$2" ] && [ "$2" = "$3" ]; then
        echo "ok    $1"
        return
    fi
    echo "FAIL  $1"
    diff <(echo "$2") <(echo "$3") | head -n 10
    failures=$((failures + 1))
}

# alike NAME STATUS ARGUMENT...
alike() {
    local name=$1 status=$2
    shift 2
    expect "$name" "$(linux "$@"; echo "status $status")" "$(windows "$@"; echo "status $?")"
}

# Each system goes on from the other's module and snapshot, and must print what Linux does from its own.
# exchange NAME 'SCRIPTS' 'OPTIONS BEFORE THE SNAPSHOT' 'OPTIONS AFTER IT'
# shellcheck disable=SC2086 # those are lists of words
exchange() {
    local name=$1 scripts=$2 before=$3 after=$4 system wanted
    for system in linux windows; do
        $system build $scripts -o $system.mvb >/dev/null
        $system run $system.mvb $before --save $system.snapshot >/dev/null
    done
    wanted=$(linux run linux.mvb --load linux.snapshot $after; echo "status 0")
    expect "$name: from Linux to Windows" "$wanted" \
        "$(windows run linux.mvb --load linux.snapshot $after; echo "status $?")"
    expect "$name: from Windows to Linux" "$wanted" \
        "$(linux run windows.mvb --load windows.snapshot $after; echo "status $?")"
    expect "$name: the modules are the same bytes" "$(cksum <linux.mvb)" "$(cksum <windows.mvb)"
    rm -f {linux,windows}.{mvb,snapshot}
}

# Types each word into `modvm play` at a console, a moment apart, and gives what the screen was sent.
at_console() {
    local word file=$1
    shift
    : >screen
    {
        for _ in $(seq 600); do grep -q '>' screen && break || sleep 0.1; done
        for word; do printf '%s\r' "$word" && sleep 1; done
        for _ in $(seq 600); do grep -q ended screen && break || sleep 0.1; done
    } | WINE=$wine EXE=$package/modvm.exe FILE=$file timeout 150 \
        script -qfc '"$WINE" "$EXE" play "$FILE"; echo ended' screen >/dev/null
    cat screen
}

# One program that waits until we end keeps wine's services from starting anew for each run.
"$wine" wineboot --init >/dev/null 2>&1
exec 3> >("$wine" cmd >/dev/null 2>&1)

expect 'the C example, against the DLL' "$("$build/example-host")" \
    "$(cp "$target/example-host.exe" "$package" && "$wine" "$package/example-host.exe" | without_returns)"
read -ra encodings <<<"UTF-16LE UTF-16BE $(sed -n 's/^{"\(.*\)",$/\1/p' "$target/../code_pages.c" | tr -d '\n')"
expect 'every code page converts as on Linux' "$("$target/../encodings" "${encodings[@]}" || echo failed)" \
    "$("$wine" "$target/encodings.exe" "${encodings[@]}" | without_returns)"

exchange ERM erm/forge/forge.erm '--world erm/forge/world.yaml --fire OB63/39 --choose 1' \
    '--fire OB63/39 --choose 1 --print erm:OW:R0/6 --print erm:HE5:F'
exchange QSP workbench/count.qsps '--choose 1' '--choose 1 --print qsp:total'
exchange WOLF wolf/srpg '--keys confirm,right*2' '--keys confirm,wait*60 --print wolf:Ev0.x'
exchange BOS cob/scripts/tower.bos '--fire AimPrimary(16384,0) --frames 3' \
    '--frames 4 --events - --print cob:turret.y-angle'
expect "the examples' own tests" 0 "$(windows test . >/dev/null; echo $?)"

# The script cases of the subjects in which the systems could differ. WINDOWS_CASES=cases/ takes them all.
printf '#!/bin/sh\nexec "%s" "%s" "$@"\n' "$wine" "$package/modvm.exe" >under-wine && chmod +x under-wine
for subject in ${WINDOWS_CASES:-encodings.txt files.txt arithmetic.txt patterns.txt}; do
    expect "the cases of $subject" passed "$(cd "$root" &&
        MODVM=$scratch/under-wine CASES=$subject CASES_ONCE=1 "$build/tests" --filter 'cases/*' >"$scratch/cases" 2>&1 &&
        echo passed || cat "$scratch/cases")"
done

long="мод 日本語/$(printf 'длинное-имя-папки/%.0s' {1..16})"
mkdir -p "$long"
printf '# начало\n*pl "Привет, 世界: " + $имя\nact "Дальше": *pl input("Кто?") + "!"\n' >'мод 日本語/игра.qsps'
printf 'ZVSE2\n!?PI;\n!!IF:M^\x98^;\n!!VRv1:Q;\n' >"$long/ошибка.erm"
printf '# start\n*pl "\x98"\n' >bad.qsps
alike 'Cyrillic and Japanese paths and arguments' 0 run 'мод 日本語/игра.qsps' --set 'qsp:$имя=Иван "太郎"'
alike 'a path of over 260 characters' 1 check -j 2 'мод 日本語'
alike 'a byte that CP1251 lacks' 1 check --encoding CP1251 bad.qsps
alike 'a missing file' 2 run 'нет.erm'
expect 'backslashes and wildcards' "$(linux run 'мод 日本語/игра.qsps')" "$(windows run 'мод 日本語\*.QSPS')"
windows build cob/scripts/tower.bos --emit cob -o 'вывод\новая' >/dev/null
linux build cob/scripts/tower.bos --emit cob -o output >/dev/null
expect 'a new folder for a .cob' "$(cksum <output/tower.cob)" "$(cksum <вывод/новая/tower.cob)"
expect 'play from a pipe' "$(printf '1\nЁж\n' | linux play 'мод 日本語/игра.qsps')" \
    "$(printf '1\r\nЁж\r\n' | windows play 'мод 日本語/игра.qsps')"
expect 'play at a console' $'Привет,\nЁж!' \
    "$(at_console 'мод 日本語/игра.qsps' 1 Ёж /quit | grep -o 'Привет,\|Ёж!' | awk '!seen[$0]++')"

printf '# start\n*pl 5\n' >five.qsps
printf '@echo %%ANSWER%%\r\n' >answer.bat
printf '@echo >started\r\n:again\r\n@if not exist go goto again\r\n@echo >survived\r\n' >child.bat
expect "a peer's environment" 0 \
    "$(windows bench five.qsps --runs 1 --vs 'ANSWER=5 cmd /c answer.bat {}' >/dev/null; echo $?)"
windows bench five.qsps --runs 1 --timeout 5 --vs 'cmd /c cmd /c child.bat {}' >timed
touch go && sleep 3
expect "a timeout ends a wrapper's child" $'over 5 s\nstarted' "$(grep -o 'over 5 s' timed; ls started survived 2>/dev/null)"

# wine maps \\server\share to this folder.
mkdir -p share/mod secret "$WINEPREFIX/dosdevices/unc/server"
ln -sfn "$scratch/share" "$WINEPREFIX/dosdevices/unc/server/share"
cp 'мод 日本語/игра.qsps' share/mod
expect 'a network share' "$(linux run share/mod/игра.qsps)" "$(windows run '\\server\share\mod\игра.qsps')"
expect 'a native function' 5 \
    "$(printf '# start\n*pl func("abs", -5)\n' >abs.qsps && windows run abs.qsps --bind 'qsp:abs=msvcrt.dll:fabs:d(d)')"
expect 'running out of memory' 1 \
    "$(printf '# start\nloop while 1: $a[] = "x"\n' >big.qsps && windows run big.qsps --max-memory 4M | grep -c max-memory)"
echo 'static-var hidden;' | tee secret/outside.h >share/outside.h
for path in '..\secret\outside.h' "Z:$scratch/secret/outside.h" '\\server\share\outside.h' CON; do
    printf '#include "%s"\nCreate() { hidden = 1; }\n' "$path" >cob/unit.bos
    expect "a script cannot read ${path/$scratch/}" refused \
        "$(cd cob && windows check unit.bos | grep -q '^unit.bos:1:.* error' && echo refused)"
done

[ "$failures" = 0 ]
