# The peers of `make bench`: a name, then a command line. docs/bench.md explains the placeholders.
lua5.4: lua5.4 {.lua}
luajit -joff: luajit -joff {.luajit.lua,.lua}
luajit: luajit {.luajit.lua,.lua}
npm QSP:
  command: node bench/qsp_peer.mjs {.qsps}
  version: node bench/qsp_peer.mjs --version
