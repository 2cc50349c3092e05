# make threads    eight threads over one program, under ThreadSanitizer

THREAD_SCRIPTS := bench/scenes/triggers.erm bench/scenes/textgame.qsps bench/scenes/library.qsps bench/scenes/battle.wolf bench/scenes/menus.wolf \
	bench/scenes/turrets.bos tests/threads/rooms.qsps

$(BUILD)/thread-test: $(call objects_of,tests/threads/threads.c) $(BUILD)/internal.a
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARY_LIBS) -pthread -o $@

# ThreadSanitizer cannot start under the wide address randomisation of newer kernels.
.PHONY: threads
threads:
	$(MAKE) $(BUILD)/threads/thread-test BUILD=$(BUILD)/threads CFLAGS='-O1 -g -fsanitize=thread'
	TSAN_OPTIONS=halt_on_error=1 $$(setarch -R true 2>/dev/null && echo setarch -R) \
		$(BUILD)/threads/thread-test $(THREAD_SCRIPTS)

-include $(BUILD)/objects/tests/threads/threads.d
