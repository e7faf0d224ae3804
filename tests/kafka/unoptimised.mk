# Make reads this through MAKEFILES. librdkafka has no other way to drop -O2, which takes minutes.
%.o: CFLAGS += -O0 -g0
