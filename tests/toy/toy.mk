# The command with a fifth dialect. Its list of dialects comes before the library's, and so replaces it.

$(BUILD)/modvm-toy: $(call objects_of,$(call sources_in,tests/toy) $(COMMAND_SOURCES)) $(BUILD)/internal.a
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(COMMAND_LIBS) -o $@

test: $(BUILD)/modvm-toy
-include $(wildcard $(BUILD)/objects/tests/toy/*.d)
