CFLAGS = -std=c11 -O2 -Wall -Wextra

all: out/wordcount out/words_test

out/wordcount: src/main.c out/words.o
	$(CC) $(CFLAGS) -o $@ $^

out/words_test: tests/words_test.c out/words.o
	$(CC) $(CFLAGS) -o $@ $^

out/words.o: src/words.c src/words.h
	@mkdir -p out
	$(CC) $(CFLAGS) -c -o $@ $<
