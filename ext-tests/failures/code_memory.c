/* Has the kernel judge this process's requests for executable memory. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <ruby.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

/* From now on, an `mmap` or `mprotect` that asks for all of `access` meets `verdict`. */
static VALUE filter(unsigned access, unsigned verdict) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mmap, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, access),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, access, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, verdict),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof steps / sizeof *steps, steps};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program)) {
        rb_sys_fail("prctl");
    }
    return Qnil;
}

static VALUE die_of_writable_code(VALUE self) { return filter(PROT_WRITE | PROT_EXEC, SECCOMP_RET_KILL_PROCESS); }

static VALUE refuse_code(VALUE self) { return filter(PROT_EXEC, SECCOMP_RET_ERRNO | EACCES); }

static VALUE map_writable_code(VALUE self) {
    mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return Qnil;
}

void Init_code_memory(void) {
    rb_define_global_function("die_of_writable_code", die_of_writable_code, 0);
    rb_define_global_function("refuse_code", refuse_code, 0);
    rb_define_global_function("map_writable_code", map_writable_code, 0);
}
