# make bench-deps       install the interpreters that modvm is compared with
# make bench            time each set of workloads beside the peers of bench/peers.yaml, and write SET.json and
#                       SET.svg in build/bench/. SETS='mixed idioms' picks some, BENCH='--runs 3' passes options,
#                       and EARLIER=FOLDER compares with a copy of an earlier build/bench/.
# make bench-embedding  time calls between C and scripts, and making a VM, beside Lua 5.4's C API

SETS ?= kernels mixed scenes idioms startup
BIG_GAME_LOCATIONS ?= 1000
BIG_GAME := $(BUILD)/bench/big$(BIG_GAME_LOCATIONS).qsp
# Debian's npm conflicts with a Node from elsewhere, which brings its own.
BENCH_PACKAGES = lua5.4 liblua5.4-dev luajit $(if $(shell command -v npm),,nodejs npm)
LUA_FLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags lua5.4))

.PHONY: bench-deps bench bench-embedding
bench-deps:
	@$(call install_packages,$(BENCH_PACKAGES))
	@$(MAKE) --no-print-directory $(ORACLE_PACKAGES)/node_modules

# One set at a time, even under -j.
bench: $(BUILD)/modvm $(if $(filter startup,$(SETS)),$(BIG_GAME))
	@mkdir -p $(BUILD)/bench
	@export MODVM=$(abspath $<) ORACLE_PACKAGES=$(abspath $(ORACLE_PACKAGES)); status=0; \
	$(foreach set,$(SETS),printf '\nbench/$(set)\n'; \
		$< bench bench/$(set) $(if $(filter startup,$(set)),$(BIG_GAME)) --peers bench/peers.yaml \
			--json $(BUILD)/bench/$(set).json --svg $(BUILD)/bench/$(set).svg \
			$(if $(EARLIER),--compare $(EARLIER)/$(set).json) $(BENCH) || status=1;) exit $$status

$(BIG_GAME): bench/startup/make_big_game.py | $(BUILD)/modvm
	@mkdir -p $(@D)/source
	python3 $< $(BIG_GAME_LOCATIONS) >$(@D)/source/$(@F)s
	$(BUILD)/modvm build --no-cache --emit qsp $(@D)/source/$(@F)s -o $(@D)

# Both libraries are linked statically, so that neither pays for calls through a table.
$(BUILD)/bench-embedding: bench/embedding/calls.c $(BUILD)/libmodvm.a
	@$(CC) $(LANGUAGE) $(WARNINGS) $(LUA_FLAGS) $(CFLAGS) $(LDFLAGS) $^ -l:liblua5.4.a $(LIBRARY_LIBS) -o $@

$(BUILD)/tidy/bench/embedding/calls.c.done: TIDY_FLAGS += $(LUA_FLAGS)

bench-embedding: $(BUILD)/bench-embedding
	$<
