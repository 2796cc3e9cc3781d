// test: balas-only
#include "fixtures/host.h"
#include <semaphore.h>
#include <signal.h>

static sem_t trapped;

CALLBACK(tell_host) { return sem_post(&trapped), NULL; }

int main(void) {
    sem_init(&trapped, 0, 0);
    signal(SIGTERM, SIG_DFL);
    start(BALAS_HANDLE_SIGNALS);
    ok(balas_define_function("tell_host", tell_host, NULL, 0));
    eval("trap('USR1') { puts 'trapped while the host was away'; tell_host }");
    raise(SIGUSR1);
    sem_wait(&trapped);
    SHOW(balas_eval("Process.kill('TERM', $$); sleep", NULL, NULL));
    ok(balas_stop(NULL));
    printf("given back: %d\n", signal(SIGTERM, SIG_DFL) == SIG_DFL);
}
