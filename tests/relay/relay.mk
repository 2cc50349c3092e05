# The command, with relay.c between it and the library. The script cases are repeated in it.

RELAYED := main session_begin modvm_start modvm_request modvm_advance modvm_resume tools_request tools_settle

$(BUILD)/modvm-relay: $(call objects_of,tests/relay/relay.c tests/relay/server.c $(COMMAND_SOURCES)) $(BUILD)/internal.a
	@$(CC) $(CFLAGS) $(LDFLAGS) $(RELAYED:%=-Wl,--wrap=%) $^ $(COMMAND_LIBS) -o $@

test: $(BUILD)/modvm-relay
-include $(wildcard $(BUILD)/objects/tests/relay/*.d)
