# make oracle     compare QSP with its reference, the npm package @qsp/wasm-engine. Needs Node 20 and npm.
#                 GAMES='a.qsp b.qsp' adds random walks of those games to those of the examples.

ORACLE_PROGRAMS ?= 10000
ORACLE_STEPS ?= 2000
ORACLE_SEED ?= 0
ORACLE_PACKAGES := $(BUILD)/oracle
ORACLE_NODE = ORACLE_PACKAGES=$(abspath $(ORACLE_PACKAGES)) ORACLE_PLAYER=$(abspath $(BUILD)/oracle-player) node

$(BUILD)/oracle-player: $(call objects_of,tests/oracle/player.c) $(BUILD)/internal.a
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARY_LIBS) -ljansson -o $@

$(ORACLE_PACKAGES)/node_modules:
	npm install --silent --no-save --ignore-scripts --prefix $(ORACLE_PACKAGES) @qsp/wasm-engine@1.6.1

.PHONY: oracle
oracle: $(BUILD)/modvm $(BUILD)/oracle-player $(ORACLE_PACKAGES)/node_modules
	$(ORACLE_NODE) tests/oracle/programs.mjs $(ORACLE_PROGRAMS) $(ORACLE_SEED)
	$(BUILD)/modvm build --emit qsp docs/examples/qsp -o $(ORACLE_PACKAGES)/games
	$(ORACLE_NODE) tests/oracle/games.mjs $(ORACLE_STEPS) $(ORACLE_SEED) \
		$$(find $(ORACLE_PACKAGES)/games -name '*.qsp') $(GAMES)
