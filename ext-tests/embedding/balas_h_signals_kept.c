// test: balas-only
#include "fixtures/host.h"
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static void own_handler(int number) {}

static void (*disposition(int number))(int) {
    struct sigaction action = {0};
    sigaction(number, NULL, &action);
    return action.sa_handler;
}

int main(void) {
    void (*before[32])(int);
    signal(SIGVTALRM, own_handler);
    signal(SIGSEGV, own_handler);
    for (int number = 1; number < 32; number++) before[number] = disposition(number);
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);

    start(0);
    SHOW(balas_eval("trap('INT') {}", NULL, NULL));
    SHOW(balas_eval("caller = Thread.current; reader, $writer = IO.pipe\n"
                    "Thread.new { Thread.pass until caller.stop?; caller.raise 'a read is still interrupted' }\n"
                    "reader.read", NULL, NULL));
    for (int number = 1; number < 32; number++) {
        if (disposition(number) != before[number]) printf("signal %d has changed\n", number);
    }

    if (fork() == 0) {
        SHOW(balas_nil(NULL));
        exit(0);
    }
    wait(NULL);
    eval("Process.wait(fork { puts 'a child of Ruby' }); system('echo', 'a command')");
    ok(balas_stop(NULL));
}
