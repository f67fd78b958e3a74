/* Our own sample submission: a correct crossword solver in the plain style of a first C course.
 * It always fills the run with the fewest fitting words next. It builds as C and as C++. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_ROWS 16
#define MAX_COLS 16
#define MAX_LENGTH 16
#define MAX_WORDS 60
#define LINE_SIZE 40

typedef struct {
    int row, col, down, length, filled;
} Run;

typedef struct {
    int rows, cols, word_count, run_count;
    long long solutions;
    char border[LINE_SIZE];
    char *grid[MAX_ROWS];
    char solution[MAX_ROWS][MAX_COLS + 1];
    char *words[MAX_WORDS];
    int used[MAX_WORDS];
    Run runs[MAX_WORDS];
} Crossword;

/* Returns the line's length, or -1 at the end of the input. A line that does not fit is cut
 * short, and what is kept of it is still too long to be valid. */
static int read_line(char *line)
{
    int length = 0, ch;
    while ((ch = getchar()) != EOF && ch != '\n')
        if (length < LINE_SIZE - 1)
            line[length++] = (char)ch;
    if (ch == EOF && length == 0)
        return -1;
    if (length > 0 && line[length - 1] == '\r')
        length--;
    line[length] = '\0';
    return length;
}

static int read_top(Crossword *c)
{
    char line[LINE_SIZE];
    char *top = line;
    int length = read_line(line);
    if (length >= 3 && strncmp(line, "\xEF\xBB\xBF", 3) == 0) {
        top += 3;
        length -= 3;
    }
    c->cols = length - 2;
    if (c->cols < 1 || c->cols > MAX_COLS)
        return 0;
    if (top[0] != '+' || top[length - 1] != '+')
        return 0;
    for (int col = 1; col <= c->cols; col++)
        if (top[col] != '-')
            return 0;
    memset(c->border, '-', length);
    c->border[0] = c->border[length - 1] = '+';
    return 1;
}

static int add_row(Crossword *c, const char *line, int length)
{
    if (c->rows == MAX_ROWS)
        return 0;
    if (length != c->cols + 2)
        return 0;
    if (line[0] != '|' || line[c->cols + 1] != '|')
        return 0;
    for (int col = 1; col <= c->cols; col++)
        if (line[col] != ' ' && line[col] != '*')
            return 0;
    char *row = (char *)malloc(MAX_COLS + 1);
    memcpy(row, line + 1, c->cols);
    row[c->cols] = '\0';
    c->grid[c->rows++] = row;
    return 1;
}

static int read_grid(Crossword *c)
{
    char line[LINE_SIZE];
    int length;
    while ((length = read_line(line)) >= 0) {
        if (line[0] == '+')
            return c->rows > 0 && strcmp(line, c->border) == 0;
        if (!add_row(c, line, length))
            return 0;
    }
    return 0;
}

static int read_words(Crossword *c)
{
    char word[LINE_SIZE];
    int length;
    while ((length = read_line(word)) >= 0) {
        if (length == 0)
            continue;
        if (length > MAX_LENGTH)
            return 0;
        if (c->word_count == MAX_WORDS)
            return 0;
        for (int i = 0; i < length; i++)
            if (word[i] < 'a' || word[i] > 'z')
                return 0;
        char *copy = (char *)malloc(MAX_LENGTH + 1);
        c->words[c->word_count++] = strcpy(copy, word);
    }
    return 1;
}

static int is_open(const Crossword *c, int row, int col)
{
    return row >= 0 && row < c->rows && col >= 0 && col < c->cols && c->grid[row][col] != '*';
}

static int find_runs(Crossword *c)
{
    for (int row = 0; row < c->rows; row++)
        for (int col = 0; col < c->cols; col++)
            for (int down = 0; down <= 1; down++) {
                Run run = {row, col, down, 0, 0};
                if (!is_open(c, row, col) || is_open(c, row - down, col - !down))
                    continue;
                while (is_open(c, row + down * run.length, col + !down * run.length))
                    run.length++;
                if (c->run_count == MAX_WORDS)
                    return 0;
                c->runs[c->run_count++] = run;
            }
    return 1;
}

static int lengths_match(const Crossword *c)
{
    int longest = MAX_LENGTH, match = 1;
    int *spare = (int *)calloc(longest + 1, sizeof(int));
    for (int w = 0; w < c->word_count; w++)
        spare[strlen(c->words[w])]++;
    for (int r = 0; r < c->run_count; r++)
        spare[c->runs[r].length]--;
    for (int length = 1; length <= longest; length++)
        if (spare[length] != 0)
            match = 0;
    free(spare);
    return match;
}

static char *cell(const Crossword *c, const Run *run, int i)
{
    return run->down ? &c->grid[run->row + i][run->col] : &c->grid[run->row][run->col + i];
}

/* The words are sorted, so of several equal words only the first unused one is offered. */
static int fits(const Crossword *c, const Run *run, int w)
{
    const char *word = c->words[w];
    if (c->used[w] || (int)strlen(word) != run->length)
        return 0;
    if (w > 0 && !c->used[w - 1] && strcmp(word, c->words[w - 1]) == 0)
        return 0;
    for (int i = 0; i < run->length; i++) {
        char letter = *cell(c, run, i);
        if (letter != ' ' && letter != word[i])
            return 0;
    }
    return 1;
}

/* The empty run with the fewest fitting words, or NULL when all are filled. */
static Run *most_constrained(Crossword *c)
{
    Run *best = NULL;
    int fewest = MAX_WORDS + 1;
    for (int r = 0; r < c->run_count && fewest > 0; r++) {
        if (c->runs[r].filled)
            continue;
        int choices = 0;
        for (int w = 0; w < c->word_count; w++)
            choices += fits(c, &c->runs[r], w);
        if (choices < fewest) {
            fewest = choices;
            best = &c->runs[r];
        }
    }
    return best;
}

static void search(Crossword *c)
{
    Run *run = most_constrained(c);
    if (run == NULL) {
        if (c->solutions++ == 0)
            for (int row = 0; row < c->rows; row++)
                memcpy(c->solution[row], c->grid[row], c->cols);
        return;
    }
    char before[MAX_LENGTH];
    for (int i = 0; i < run->length; i++)
        before[i] = *cell(c, run, i);
    run->filled = 1;
    for (int w = 0; w < c->word_count; w++) {
        if (!fits(c, run, w))
            continue;
        for (int i = 0; i < run->length; i++)
            *cell(c, run, i) = c->words[w][i];
        c->used[w] = 1;
        search(c);
        c->used[w] = 0;
        for (int i = 0; i < run->length; i++)
            *cell(c, run, i) = before[i];
    }
    run->filled = 0;
}

static int compare_words(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void print_answer(const Crossword *c)
{
    if (c->solutions == 0) {
        printf("No solution.\n");
    } else if (c->solutions == 1) {
        printf("There is one solution of the crossword:\n");
        printf("%s\n", c->border);
        for (int row = 0; row < c->rows; row++)
            printf("|%s|\n", c->solution[row]);
        printf("%s\n", c->border);
    } else {
        printf("Unique solutions: %lld\n", c->solutions);
    }
}

int main(void)
{
    Crossword c;
    memset(&c, 0, sizeof c);
    printf("Enter the crossword:\n");
    int valid = read_top(&c) && read_grid(&c) && read_words(&c) && find_runs(&c) && lengths_match(&c);
    if (valid) {
        qsort(c.words, c.word_count, sizeof c.words[0], compare_words);
        search(&c);
        print_answer(&c);
    } else {
        printf("Invalid input.\n");
    }
    for (int row = 0; row < c.rows; row++)
        free(c.grid[row]);
    for (int w = 0; w < c.word_count; w++)
        free(c.words[w]);
    return valid ? 0 : 1;
}
