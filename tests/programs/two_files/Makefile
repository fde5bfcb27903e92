# A project's own build: nothing in it knows about GPUs.
ROOT = .
CFLAGS = -O2
CPPFLAGS += -I$(ROOT) -I$(ROOT)/include $(WEFT_CFLAGS)

app: main.o step.o
	$(CC) $(CFLAGS) $^ $(WEFT_LIBS) -o $@

%.o: $(ROOT)/src/%.c
	$(CC) $(CPPFLAGS) $(CFLAGS) -c $< -o $@
