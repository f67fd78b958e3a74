/* Our own test program: runs a command as if on another kind of machine.
 *
 *     machine TRAIT... -- COMMAND ARGUMENT...
 *
 * Every trait only takes something away. It exits 77 if this machine cannot simulate it. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT = 77, ORDINARY_USER = 54321, FSOPEN = 430, LANDLOCK_CREATE_RULESET = 444 };

static void need(int done, const char *what) {
    if (!done) {
        perror(what);
        exit(CANNOT);
    }
}

static int filter(int call, unsigned action, unsigned flags) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, action),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {4, steps};
    if (geteuid() != 0) prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    int result = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
    need(result >= 0, "seccomp");
    return result;
}

static void refuse(int call, int error) { filter(call, SECCOMP_RET_ERRNO | error, 0); }

static void put(const char *path, const char *format, int number) {
    int file = open(path, O_WRONLY);
    need(file >= 0 && dprintf(file, format, number) > 0, path);
    close(file);
}

/* An ordinary user can be root only in a user namespace, where no other user exists. */
static void become_root(void) {
    int uid = geteuid(), gid = getegid();
    if (uid == 0) return;
    need(unshare(CLONE_NEWUSER) == 0, "unshare");
    put("/proc/self/setgroups", "deny", 0);
    put("/proc/self/uid_map", "0 %d 1", uid);
    put("/proc/self/gid_map", "0 %d 1", gid);
}

static void become_ordinary(void) {
    if (geteuid() != 0) return;
    need(setgroups(0, NULL) == 0 && setgid(ORDINARY_USER) == 0 && setuid(ORDINARY_USER) == 0, "setuid");
}

static void keep_dockers_capabilities(void) {
    const unsigned long long kept = 0xa80425fb;
    for (int capability = 0; capability < 64; capability++)
        if (!(kept >> capability & 1)) prctl(PR_CAPBSET_DROP, capability, 0, 0, 0);
}

/* Holds the one seccomp listener that a process may have, as WSL's init does. */
static void supervise(void) {
    filter(SYS_swapoff, SECCOMP_RET_USER_NOTIF, SECCOMP_FILTER_FLAG_NEW_LISTENER);
    int status;
    if (fork() == 0) return;
    wait(&status);
    exit(WEXITSTATUS(status));
}

static void shrink_tmpdir(void) {
    become_root();
    need(unshare(CLONE_NEWNS) == 0 && mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0, "unshare");
    need(mount("tmpfs", getenv("TMPDIR"), "tmpfs", 0, "size=1m") == 0, "mount");
}

int main(int argc, char **argv) {
    int at = 1, command = 1;
    while (strcmp(argv[command++], "--") != 0) {}
    /* Opened first, as it may lie in a folder that an ordinary user cannot enter. */
    int executable = open(argv[command], O_RDONLY | O_CLOEXEC);
    for (; at < command - 1; at++) {
        const char *trait = argv[at];
        if (!strcmp(trait, "root")) become_root();
        else if (!strcmp(trait, "user")) become_ordinary();
        else if (!strcmp(trait, "container")) keep_dockers_capabilities(), refuse(SYS_unshare, EPERM);
        /* As on Ubuntu 24.04, where a user namespace can be entered but gives no powers. */
        else if (!strcmp(trait, "no-namespaces")) refuse(SYS_mount, EACCES);
        /* As in an old container, whose filter does not know the newer mount calls. */
        else if (!strcmp(trait, "no-fsopen")) refuse(FSOPEN, ENOSYS);
        else if (!strcmp(trait, "no-landlock")) refuse(LANDLOCK_CREATE_RULESET, ENOSYS);
        else if (!strcmp(trait, "supervised")) supervise();
        else if (!strcmp(trait, "small-disk")) shrink_tmpdir();
        else if (!strcmp(trait, "no-fork")) setrlimit(RLIMIT_NPROC, &(struct rlimit){1, 1});
        else if (!strcmp(trait, "small-stack")) {
            struct rlimit stack;
            getrlimit(RLIMIT_STACK, &stack);
            stack.rlim_cur = 3 << 20;
            setrlimit(RLIMIT_STACK, &stack);
        } else abort();
    }
    fexecve(executable, argv + command, environ);
    perror(argv[command]);
    return 126;
}
