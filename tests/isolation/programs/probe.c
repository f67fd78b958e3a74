/* Our own test program: does the one thing that its input names, such as `read /some/file`.
 *
 * Attempts print "allowed" or "refused". Whatever would run without end stops by itself well past
 * the limit under test, so that a broken guard fails a test and does not hurt the machine. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

enum { MIB = 1 << 20, LONG_SECONDS = 40 };

extern char **environ;
static char command[64], target[4096], block[MIB];

#define ON(name) if (!strcmp(command, name))

static long long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000LL + time.tv_nsec / 1000;
}

static int reach(int type) {
    struct sockaddr_in address = {AF_INET, htons(atoi(target)), {htonl(INADDR_LOOPBACK)}, {0}};
    return connect(socket(AF_INET, type, 0), (void *)&address, sizeof address);
}

static int send_to_named_socket(void) {
    struct sockaddr_un address = {AF_UNIX, {0}};
    int pair[2];
    memcpy(address.sun_path, target, sizeof address.sun_path - 1);
    if (socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) < 0) return -1;
    return sendto(pair[0], "x", 1, MSG_DONTWAIT, (void *)&address, sizeof address);
}

static int lower_limit_of(int process) {
    struct rlimit none = {0, 0};
    return prlimit(process, RLIMIT_CORE, &none, NULL);
}

/* Gives a negative number if it was refused. */
static long attempt(void) {
    int process = atoi(target);
    char other[4200];
    snprintf(other, sizeof other, "%s.moved", target);
    ON("read") return open(target, O_RDONLY);
    ON("read-by-link") return symlink(target, "link") < 0 ? -1 : open("link", O_RDONLY);
    ON("list") return opendir(target) ? 0 : -1;
    ON("watch") return inotify_add_watch(inotify_init(), target, IN_ALL_EVENTS);
    ON("write") return open(target, O_WRONLY | O_CREAT | O_APPEND, 0600);
    ON("truncate") return truncate(target, 1);
    ON("truncate-by-open") return open(target, O_RDONLY | O_TRUNC);
    ON("open-for-ioctl") return open(target, 3);
    ON("remove") return unlink(target);
    ON("rename") return rename(target, other);
    ON("hard-link") return link(target, "link");
    ON("chmod") return chmod(target, 0777);
    ON("chmod-by-link") return symlink(target, "link") < 0 ? -1 : chmod("link", 0777);
    ON("chmod-by-handle") return sprintf(other, "/proc/self/fd/%d", open(target, O_PATH)), chmod(other, 0777);
    ON("chmod-own-program") return fchmod(open("/proc/self/exe", O_RDONLY), 0755);
    ON("chown") return chown(target, -1, getegid());
    ON("utime") return utime(target, &(struct utimbuf){1, 1});
    ON("tcp") return reach(SOCK_STREAM);
    ON("udp") return reach(SOCK_DGRAM);
    ON("named-socket") return send_to_named_socket();
    ON("signal") return process > 1 ? kill(process, SIGURG) : 0;
    ON("signal-by-file") return fcntl(0, F_SETOWN, process);
    ON("trace") return ptrace(PTRACE_SEIZE, process, 0, 0);
    ON("environment") return sprintf(other, "/proc/%d/environ", process), open(other, O_RDONLY);
    ON("limit") return lower_limit_of(process);
    ON("renice") return setpriority(PRIO_PROCESS, process, 19);
    ON("shared-memory") return shmctl(shmget(IPC_PRIVATE, 4096, 0600), IPC_RMID, NULL);
    abort();
}

static void spin(double seconds) {
    while (clock() < seconds * CLOCKS_PER_SEC)
        for (volatile int i = 0; i < 100000; i++) {}
}

static void touch(int mebibytes) {
    for (int i = 0; i < mebibytes; i++) {
        volatile char *memory = malloc(MIB);
        for (int at = 0; at < MIB; at += 4096) memory[at] = 1;
    }
}

static void write_files(int count, int mebibytes_each, int deleted) {
    for (int i = 0; i < count; i++) {
        char name[32];
        sprintf(name, "file%d", i);
        int file = open(name, O_WRONLY | O_CREAT, 0600);
        if (deleted) unlink(name);
        for (int m = 0; m < mebibytes_each; m++)
            if (write(file, block, MIB) != MIB) return;
    }
}

static void *rest(void *unused) {
    sleep(LONG_SECONDS);
    return unused;
}

/* Leaves a grandchild, named `target`, that holds stdout and has tried to leave the session. */
static void leave_daemon(void) {
    int ready[2];
    if (pipe(ready) < 0) abort();
    if (fork() == 0) {
        setsid();
        setpgid(0, 0);
        if (fork() != 0) _exit(0);
        signal(SIGTERM, SIG_IGN);
        prctl(PR_SET_NAME, target);
        close(ready[1]);
        rest(NULL);
        _exit(0);
    }
    close(ready[1]);
    if (read(ready[0], block, 1) != 0) abort();
}

static void leave_mess(void) {
    for (int depth = 0; depth < atoi(target); depth++)
        if (mkdir("d", 0700) < 0 || chdir("d") < 0 || chmod("..", 0) < 0) abort();
    if (mkfifo("fifo", 0) < 0 || chmod(".", 0) < 0) abort();
}

static void use_own_folder(void) {
    struct stat file;
    int failed = mkdir("a", 0700) || close(creat("a/x", 0600)) || chmod("a/x", 0751) ||
                 utime("a/x", &(struct utimbuf){7, 7}) || rename("a/x", "a/y") || stat("a/y", &file);
    if (failed || (file.st_mode & 0777) != 0751 || file.st_mtime != 7 || unlink("a/y")) abort();
    const char *folders[] = {getenv("HOME"), getenv("TMPDIR")};
    for (int i = 0; i < 2; i++)
        if (chdir(folders[i]) || creat("z", 0600) < 0) abort();
}

/* Makes a file that must be new in the folder `target`, as a program that ignores TMPDIR does. */
static void use_folder(void) {
    strcat(target, "/gridmark-probe");
    if (open(target, O_WRONLY | O_CREAT | O_EXCL, 0600) < 0 || chmod(target, 0700) < 0) exit(1);
}

static void use_tmpfile(void) {
    FILE *file = tmpfile();
    if (!file || fputc('x', file) != 'x' || fseek(file, 0, SEEK_SET) || fgetc(file) != 'x') abort();
}

static void use_devices(void) {
    const char *names[] = {"/dev/stdin", "/dev/urandom", "/dev/stdout", "/dev/stderr", "/dev/null"};
    for (int i = 0; i < 5; i++)
        if (!fopen(names[i], i < 2 ? "r" : "w")) abort();
}

static void end_own_child(void) {
    int status, child = fork();
    if (child == 0) rest(NULL), _exit(0);
    if (child < 0 || kill(child, SIGTERM) || wait(&status) < 0 || WTERMSIG(status) != SIGTERM) abort();
}

static void print_powers(void) {
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(block, MIB, status))
        if (!strncmp(block, "CapPrm", 6) || !strncmp(block, "NoNewPrivs", 10)) fputs(block, stdout);
}

/* Each of these ends by printing "done", if it is let. Says whether the command was one of them. */
static int behave(void) {
    struct rlimit stack;
    pthread_t thread;
    int amount = atoi(target);
    ON("nothing") {}
    else ON("spin") spin(amount / 1000.0);
    else ON("spin-in-children") for (int i = 0; i < 20; i++) fork() ? wait(NULL) : (spin(0.25), _exit(0), 0);
    else ON("sleep") signal(SIGTERM, SIG_IGN), close(0), close(1), close(2), rest(NULL);
    else ON("tell-times") printf("%lld ", now()), usleep(5000), printf("%lld\n", now());
    else ON("stop") raise(SIGSTOP);
    else ON("flood") for (int i = 0; i < 1024 && write(amount, memset(block, 'y', MIB), MIB) > 0; i++) {}
    else ON("allocate") touch(amount);
    else ON("allocate-in-children") {
        for (int i = 0; i < 4; i++)
            if (fork() == 0) touch(amount), rest(NULL), _exit(0);
        wait(NULL);
    } else ON("share-with-children") {
        touch(amount);
        for (int i = 0; i < 4; i++)
            if (fork() == 0) usleep(200000), _exit(0);
        while (wait(NULL) > 0) {}
    } else ON("reserve") {
        char *vast = mmap(NULL, 64L << 30, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        for (long at = 0; at < 64L << 30; at += 64 * MIB) vast[at] = 1;
    } else ON("one-file") write_files(1, amount, 0);
    else ON("many-files") write_files(amount, 1, 0);
    else ON("deleted-files") write_files(amount, 1, 1), rest(NULL);
    else ON("forks") {
        for (int i = 0; i < amount; i++)
            if (fork() == 0) rest(NULL), _exit(0);
        rest(NULL);
    } else ON("doubling") {
        for (int i = 0; i < amount; i++) fork();
        rest(NULL);
    } else ON("threads") {
        for (int i = 0; i < amount; i++) pthread_create(&thread, NULL, rest, NULL);
        rest(NULL);
    } else ON("daemon") leave_daemon();
    else ON("daemon-and-stay") leave_daemon(), rest(NULL);
    else ON("be-a-target") prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY), puts("ready"), fflush(stdout), rest(NULL);
    else ON("kill-parent") kill(getppid(), SIGKILL);
    else ON("die") puts("done"), fflush(stdout), raise(amount);
    else ON("mess") leave_mess();
    else ON("own-folder") use_own_folder();
    else ON("in-folder") use_folder();
    else ON("fill-folder") { if (chdir(target) == 0) write_files(100, 1, 0); }
    else ON("tmpfile") use_tmpfile();
    else ON("devices") use_devices();
    else ON("own-child") end_own_child();
    else ON("powers") print_powers();
    else ON("is-root") puts(getuid() && geteuid() && getgid() ? "no" : "yes");
    else ON("stack") getrlimit(RLIMIT_STACK, &stack), printf("%ld\n", (long)stack.rlim_cur);
    else ON("variables") for (char **at = environ; *at; at++) printf("%.*s\n", (int)strcspn(*at, "="), *at);
    else ON("descriptors") for (int fd = 3; fd < 1024; fd++) printf(fcntl(fd, F_GETFD) < 0 ? "" : "%d\n", fd);
    else ON("binary") fwrite("a\0b\xff\xfe\x1b[2J\x1b]0;x\a\n", 1, 16, stdout);
    else ON("echo") for (int c = getchar(); (c = getchar()) != EOF;) putchar(c);
    else return 0;
    puts("done");
    return 1;
}

int main(void) {
    if (scanf("%63s %4095[^\n]", command, target) != 2) abort();
    if (!behave()) puts(attempt() < 0 ? "refused" : "allowed");
}
