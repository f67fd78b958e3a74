CFLAGS = -std=c99 -Wall -Wextra -pedantic -g

Boggle: Boggle.c
	$(CC) $(CFLAGS) -o $@ Boggle.c
