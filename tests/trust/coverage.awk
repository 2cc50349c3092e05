# Sums gcov's listings by folder. A header is listed once for each file that includes it, so a line counts
# once, as reached if any listing reached it.
BEGIN { FS = ":" }
$3 == "Source" && $2 == 0 { file = $4; sub(/^\.\//, "", file); next }
file ~ /^(ir|vm|frontend|runtime)\// && $1 ~ /^ *([0-9]+\*?|#####)$/ { reached[file, $2 + 0] += $1 !~ /#/ }

function add(part, was_reached) { lines[part]++; hits[part] += was_reached }
function row(part) {
    return sprintf("%-16s %6d of %6d lines  %5.1f%%", part, hits[part], lines[part], 100 * hits[part] / lines[part])
}

END {
    for (line in reached) {
        depth = split(line, names, "/")
        add(names[1] "/", reached[line] > 0)
        if (depth > 2 && names[1] ~ /frontend|runtime/)
            add(names[1] "/" names[2] "/", reached[line] > 0)
        add("all", reached[line] > 0)
    }
    if (!lines["all"]) {
        print "no lines were measured"
        exit 1
    }
    for (part in lines)
        if (part != "all")
            print row(part) | "LC_ALL=C sort"
    close("LC_ALL=C sort")
    print row("all")
    exit 100 * hits["all"] < floor * lines["all"]
}
