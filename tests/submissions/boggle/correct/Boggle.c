/* Boggle [-c] [-t] nRows nCols board
 *
 * A sample submission written for gridmark: a correct solution in the plain
 * style of the course. The dictionary is a trie with linked children, and the
 * board is searched path by path. */

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct node {
    struct node *child;   /* the first child; children are in alphabetical order */
    struct node *sibling;
    int count;            /* the paths that spell this prefix */
    char letter;
    bool isWord;
} Node;

static bool complement;   /* -c */
static bool useOnce;      /* -t */
static int nRows, nCols;
static char *board;
static bool *used;        /* the squares on the current path */
static size_t longest;    /* the length of the longest word */

static void die(const char *message)
{
    fprintf(stderr, "Boggle: %s\n", message);
    exit(1);
}

static void *checked(void *memory)
{
    if (memory == NULL)
        die("out of memory");
    return memory;
}

static void readArguments(int argc, char **argv)
{
    int i = 1;
    for (; i < argc && argv[i][0] == '-' && isalpha((unsigned char) argv[i][1]); i++) {
        for (const char *flag = argv[i] + 1; *flag != '\0'; flag++) {
            if (*flag == 'c')
                complement = true;
            else if (*flag == 't')
                useOnce = true;
            else
                die("unknown flag");
        }
    }
    if (argc - i != 3)
        die("usage: Boggle [-c] [-t] nRows nCols board");

    nRows = atoi(argv[i]);
    nCols = atoi(argv[i + 1]);
    board = argv[i + 2];
    if (nRows <= 0 || nCols <= 0)
        die("nRows and nCols must be positive");
    if ((long long) nRows * nCols != (long long) strlen(board))
        die("the board must have nRows * nCols characters");
    for (char *square = board; *square != '\0'; square++) {
        if (!isalpha((unsigned char) *square) && *square != '_')
            die("the board may hold only letters and _");
        *square = tolower((unsigned char) *square);
    }
}

static Node *newNode(char letter, Node *sibling)
{
    Node *node = checked(calloc(1, sizeof *node));
    node->letter = letter;
    node->sibling = sibling;
    return node;
}

static void insert(Node *node, const char *word, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        char letter = tolower((unsigned char) word[i]);
        Node **link = &node->child;
        while (*link != NULL && (*link)->letter < letter)
            link = &(*link)->sibling;
        if (*link == NULL || (*link)->letter != letter)
            *link = newNode(letter, *link);
        node = *link;
    }
    node->isWord = true;
    if (length > longest)
        longest = length;
}

static bool allLetters(const char *line, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (!isalpha((unsigned char) line[i]))
            return false;
    return true;
}

static void readDictionary(Node *root)
{
    size_t length = 0, capacity = 16;
    char *line = checked(malloc(capacity));
    int c;
    do {
        c = getchar();
        if (c == '\n' || c == EOF) {
            if (length > 0 && allLetters(line, length))
                insert(root, line, length);
            length = 0;
        } else {
            if (length == capacity)
                line = checked(realloc(line, capacity *= 2));
            line[length++] = c;
        }
    } while (c != EOF);
    free(line);
}

static bool onBoard(int row, int col)
{
    return row >= 0 && row < nRows && col >= 0 && col < nCols;
}

/* Extends the path that has spelled `prefix` onto one more square. */
static void visit(Node *prefix, int row, int col)
{
    int square = row * nCols + col;
    if (useOnce && used[square])
        return;
    char tile = board[square];
    used[square] = true;
    for (Node *node = prefix->child; node != NULL; node = node->sibling) {
        if (tile != '_' && tile != node->letter)
            continue;
        node->count++;
        if (node->child == NULL)
            continue;
        for (int dr = -1; dr <= 1; dr++) {
            for (int dc = -1; dc <= 1; dc++) {
                if (dr == 0 && dc == 0)
                    continue;
                if (onBoard(row + dr, col + dc))
                    visit(node, row + dr, col + dc);
            }
        }
    }
    used[square] = false;
}

static void report(const Node *node, const char *word)
{
    if (complement && node->count == 0)
        printf("%s\n", word);
    if (!complement && node->count > 0)
        printf("%s: %d\n", word, node->count);
}

/* Prints the words below `prefix`, whose letters are the first `depth` of `word`. */
static void print(const Node *prefix, char *word, size_t depth)
{
    for (const Node *node = prefix->child; node != NULL; node = node->sibling) {
        word[depth] = node->letter;
        word[depth + 1] = '\0';
        if (node->isWord)
            report(node, word);
        print(node, word, depth + 1);
    }
}

static void destroy(Node *node)
{
    while (node != NULL) {
        Node *next = node->sibling;
        destroy(node->child);
        free(node);
        node = next;
    }
}

int main(int argc, char **argv)
{
    readArguments(argc, argv);
    Node *root = newNode('\0', NULL);
    readDictionary(root);

    used = checked(calloc(strlen(board), sizeof *used));
    for (int row = 0; row < nRows; row++)
        for (int col = 0; col < nCols; col++)
            visit(root, row, col);

    char *word = checked(malloc(longest + 1));
    print(root, word, 0);

    free(word);
    free(used);
    destroy(root);
    return 0;
}
