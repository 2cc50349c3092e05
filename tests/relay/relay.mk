# The command, with relay.c between it and the library. The script tests run it.

RELAYED := session_begin modvm_request modvm_advance modvm_resume tools_request tools_settle

$(BUILD)/modvm-relay: $(call objects_of,tests/relay/relay.c $(COMMAND_SOURCES)) $(BUILD)/internal.a
	@$(CC) $(CFLAGS) $(LDFLAGS) $(RELAYED:%=-Wl,--wrap=%) $^ $(COMMAND_LIBS) -o $@

test: $(BUILD)/modvm-relay
-include $(BUILD)/objects/tests/relay/relay.d
