/* Boggle [-c] [-t] nRows nCols board
 *
 * A sample submission written for gridmark. It gets the sheet's examples right
 * and has three faults of kinds that students make: -t forgets to mark a blank
 * as used, every line is taken to end within the buffer, and every node has 26
 * pointers. */

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_WORD 1024

struct trie {
    struct trie *next[26];
    int isWord;
    int count;
};

struct game {
    int rows, cols;
    int cFlag, tFlag;
    char *board;
    char *seen;
};

void fail(const char *why)
{
    fprintf(stderr, "Boggle: %s\n", why);
    exit(EXIT_FAILURE);
}

void addWord(struct trie *t, const char *word)
{
    for (const char *p = word; *p; p++)
        if (!isalpha((unsigned char) *p))
            return;
    for (const char *p = word; *p; p++) {
        int k = tolower(*p) - 'a';
        if (!t->next[k])
            t->next[k] = calloc(1, sizeof(struct trie));
        t = t->next[k];
    }
    t->isWord = 1;
}

void search(struct game *g, struct trie *t, int r, int c);

void searchAround(struct game *g, struct trie *t, int r, int c)
{
    if (!t)
        return;
    t->count++;
    for (int i = r - 1; i <= r + 1; i++)
        for (int j = c - 1; j <= c + 1; j++)
            if (i >= 0 && i < g->rows && j >= 0 && j < g->cols && (i != r || j != c))
                search(g, t, i, j);
}

void search(struct game *g, struct trie *t, int r, int c)
{
    int at = r * g->cols + c;
    if (g->tFlag && g->seen[at])
        return;
    if (g->board[at] == '_') {
        for (int k = 0; k < 26; k++)
            searchAround(g, t->next[k], r, c);
    } else {
        g->seen[at] = 1;
        searchAround(g, t->next[tolower(g->board[at]) - 'a'], r, c);
        g->seen[at] = 0;
    }
}

void printAndFree(struct game *g, struct trie *t, char *word, int length)
{
    word[length] = '\0';
    if (t->isWord && g->cFlag && t->count == 0)
        printf("%s\n", word);
    else if (t->isWord && !g->cFlag && t->count > 0)
        printf("%s: %d\n", word, t->count);
    for (int k = 0; k < 26; k++) {
        if (t->next[k]) {
            word[length] = 'a' + k;
            printAndFree(g, t->next[k], word, length + 1);
        }
    }
    free(t);
}

int main(int argc, char *argv[])
{
    struct game g = {0};
    int first = 1;
    for (; first < argc && argv[first][0] == '-'; first++) {
        if (argv[first][1] == '\0' || argv[first][1 + strspn(argv[first] + 1, "ct")] != '\0')
            fail("invalid argument");
        g.cFlag |= strchr(argv[first], 'c') != NULL;
        g.tFlag |= strchr(argv[first], 't') != NULL;
    }
    if (argc != first + 3)
        fail("usage: Boggle [-c] [-t] nRows nCols board");
    g.rows = atoi(argv[first]);
    g.cols = atoi(argv[first + 1]);
    g.board = argv[first + 2];
    if (g.rows < 1 || g.cols < 1 || strlen(g.board) != (size_t) g.rows * g.cols)
        fail("invalid board size");
    for (char *p = g.board; *p; p++)
        if (*p != '_' && !isalpha((unsigned char) *p))
            fail("invalid board");

    struct trie *root = calloc(1, sizeof(struct trie));
    char word[MAX_WORD];
    while (fgets(word, MAX_WORD, stdin)) {
        *strchr(word, '\n') = '\0';
        if (word[0])
            addWord(root, word);
    }

    g.seen = calloc(g.rows, g.cols);
    for (int r = 0; r < g.rows; r++)
        for (int c = 0; c < g.cols; c++)
            search(&g, root, r, c);
    printAndFree(&g, root, word, 0);
    free(g.seen);
    return EXIT_SUCCESS;
}
