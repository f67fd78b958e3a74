// Our own sample submission: a correct game in the style of a first-year student on Windows.
#include <conio.h>
#include <fstream>
#include <iostream>
#include <windows.h>
using namespace std;

struct Word { int r, c, down, length; };
struct Player { string name, rack; int points; };

int height, width, wordCount = 0, playerCount, bare = 0;
char letters[20][20];
bool covered[20][20];
Word words[200];
Player players[9];
string bag;

void load(string file) {
    ifstream in(file + ".txt");
    if (!in) cerr << "I could not open that." << endl, exit(1);
    char by;
    in >> height >> by >> width;
    for (string place, way, text; in >> place >> way >> text && place.size() == 2;) {
        Word word = {place[0] - 'A', place[1] - 'a', way == "V", (int)text.size()};
        words[wordCount++] = word;
        for (int i = 0; i < word.length; i++) {
            char &letter = letters[word.r + i * word.down][word.c + i * !word.down];
            if (!letter) bag += text[i];
            bare += !letter;
            letter = text[i];
        }
    }
}

// The word's first uncovered square as 20 * row + column, or -1 once it is complete.
int next(const Word &word) {
    for (int i = 0, r = word.r, c = word.c; i < word.length; i++, (word.down ? r : c)++)
        if (!covered[r][c]) return 20 * r + c;
    return -1;
}

int completed() {
    int count = 0;
    for (int i = 0; i < wordCount; i++) count += next(words[i]) < 0;
    return count;
}

bool legal(const Player &player, int r, int c) {
    if (r < 0 || c < 0 || r >= height || c >= width) return false;
    bool open = false;
    for (int i = 0; i < wordCount; i++) open |= next(words[i]) == 20 * r + c;
    return open && player.rack.find(letters[r][c]) != string::npos;
}

bool canPlay(const Player &player) {
    for (int square = 0; square < 400; square++)
        if (legal(player, square / 20, square % 20)) return true;
    return false;
}

void refill(Player &player) {
    while (player.rack.size() < 7 && !bag.empty()) {
        int pick = rand() % bag.size();
        player.rack += bag[pick];
        bag.erase(pick, 1);
    }
}

string read() {
    string answer;
    if (!(cin >> answer)) exit(1);
    return answer;
}

void playTile(Player &player) {
    system("cls");
    SetConsoleTextAttribute(GetStdHandle(STD_OUTPUT_HANDLE), FOREGROUND_RED);
    cout << "Rack: " << player.rack << "\n" << player.name << ", which letter will you lay? ";
    read();
    cout << "And where? ";
    string place = read();
    while (!legal(player, place[0] - 'A', place[1] - 'a')) {
        cerr << "That is illegal!" << endl;
        place = read();
    }
    int r = place[0] - 'A', c = place[1] - 'a', before = completed();
    covered[r][c] = true;
    bare--;
    player.rack.erase(player.rack.find(letters[r][c]), 1);
    player.points += completed() - before;
    Sleep(700);
}

void exchange(Player &player) {
    string back;
    while (back.size() < min(2, bag.size()) && !player.rack.empty()) {
        cout << "Rack: " << player.rack << "\nA letter to swap: ";
        size_t held = player.rack.find(read()[0]);
        if (held != string::npos) back += player.rack[held], player.rack.erase(held, 1);
    }
    refill(player);
    bag += back;
}

void results() {
    int best = 0, sharing = 0;
    for (int i = 0; i < playerCount; i++) {
        cout << players[i].name << " ..... " << players[i].points << endl;
        if (players[i].points > players[best].points) best = i;
    }
    for (int i = 0; i < playerCount; i++) sharing += players[i].points == players[best].points;
    cout << (sharing > 1 ? "It is a draw" : players[best].name + " wins") << "!" << endl;
}

int main() {
    srand(time(NULL));
    cout << "Which board shall we use? ";
    load(read());
    do {
        cout << "How many of you are there? ";
        playerCount = atoi(read().c_str());
    } while (playerCount < 2 || playerCount > 4);
    if (bag.size() < 7 * playerCount) return cout << "Not enough letters." << endl, 1;
    for (int i = 0; i < playerCount; i++) {
        cout << "Name for seat " << i + 1 << ": ";
        players[i].name = read();
        refill(players[i]);
    }
    for (int turn = 0; bare > 0; turn++) {
        Player &player = players[turn % playerCount];
        if (!canPlay(player)) exchange(player);
        else for (int laid = 0; laid < 2 && canPlay(player); laid++) playTile(player);
        refill(player);
    }
    results();
    system("pause");
}
