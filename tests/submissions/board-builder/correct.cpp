// Our own sample submission: a correct board builder in the style of a first-year student on Windows.
#include <Windows.h>
#include <conio.h>
#include <fstream>
#include <iostream>
using namespace std;

int height, width, tiles = 0;
char letters[20][20];
bool used[2][20][20];  // across, down
string placed;

bool inside(int r, int c) { return r >= 0 && c >= 0 && r < height && c < width; }
char at(int r, int c) { return inside(r, c) ? letters[r][c] : 0; }

int askSide(string what) {
    int side = 0;
    cout << "How many " << what << "? ";
    while (!(cin >> side) || side < 5 || side > 20) {
        if (cin.eof()) exit(1);
        cin.clear();
        cin.ignore(numeric_limits<streamsize>::max(), '\n');
        cerr << "From 5 to 20 only: ";
    }
    return side;
}

bool known(string word) {
    transform(word.begin(), word.end(), word.begin(), tolower);
    ifstream list("WORDS.TXT");
    for (string entry; getline(list, entry);)
        if (entry == word) return true;
    return false;
}

// Empty if the word can go there.
string objection(int r, int c, char way, string word) {
    if (way != 'H' && way != 'V') return "Invalid way.";
    int down = way == 'V', across = !down, n = word.size();
    if (!inside(r, c)) return "That is outside the grid.";
    if (!inside(r + down * (n - 1), c + across * (n - 1))) return "Too long.";
    if (at(r - down, c - across)) return "Cannot start after a letter.";
    if (at(r + down * n, c + across * n)) return "Cannot end before a letter.";
    for (int i = 0; i < n; i++, r += down, c += across) {
        if (at(r, c) && at(r, c) != word[i]) return "Wrong letter at a crossing.";
        if (at(r, c) && used[down][r][c]) return "Already taken.";
        if (!at(r, c) && (at(r - across, c - down) || at(r + across, c + down))) return "Too close.";
    }
    return known(word) ? "" : "Unknown to the dictionary.";
}

void put(int r, int c, char way, string word) {
    placed += string{char('A' + r), char('a' + c), ' ', way, ' '} + word + "\n";
    for (char letter : word) {
        if (inside(r, c)) {
            tiles += !letters[r][c];
            letters[r][c] = letter;
            used[way == 'V'][r][c] = true;
        }
        (way == 'V' ? r : c)++;
    }
}

void draw() {
    HANDLE console = GetStdHandle(STD_OUTPUT_HANDLE);
    system("cls");
    SetConsoleTextAttribute(console, FOREGROUND_GREEN | FOREGROUND_INTENSITY);
    for (short r = 0; r < height; r++) {
        SetConsoleCursorPosition(console, {0, r});
        string line(1, 'A' + r);
        for (int c = 0; c < width; c++) line += {' ', at(r, c) ? at(r, c) : '.'};
        cout << line;
    }
    cout << endl;
}

// False when the user has no more to add.
bool ask(string &place, char &way, string &word) {
    cout << "Word to add (Ctrl+Z when you are through): ";
    if (!(cin >> word)) return false;
    cout << "Where does it start? ";
    cin >> place;
    cout << "Which orientation, H or V? ";
    cin >> way;
    return bool(cin);
}

int main() {
    SetConsoleTitle(TEXT("Grid maker"));
    string name, place, word;
    cout << "What shall the board be called? ";
    cin >> name;
    height = askSide("lines");
    width = askSide("columns");
    for (char way; draw(), ask(place, way, word);) {
        transform(word.begin(), word.end(), word.begin(), toupper);
        int r = place[0] - 'A', c = place[1] - 'a';
        string why = objection(r, c, way, word);
        if (why.empty()) put(r, c, way, word);
        else cerr << why << endl;
        Sleep(1500);
    }
    if (tiles < 14) return cout << "Too few letters to play with." << endl, 1;
    ofstream(name + ".txt") << height << " x " << width << "\n" << placed;
    cout << "Stored." << endl;
}
