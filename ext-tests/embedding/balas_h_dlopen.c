// test: balas-only
// test: dlopen
// test: standard-library
// test: gc-stress 5000
#include <balas.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#define FIND(name) ((__typeof__(&name))dlsym(library, #name))

static void *library;

static void report(balas_error *error) {
    if (error) printf("%s: %s\n", error->class_name, error->message);
    FIND(balas_error_free)(error);
}

static void *use_extension(void *unused) {
    balas_value json;
    char *text;
    report(FIND(balas_require)("json"));
    report(FIND(balas_eval)("JSON.generate([JSON.parser.name, '\xc3\xa9'])", NULL, &json));
    report(FIND(balas_to_string)(json, &text, NULL));
    puts(text);
    FIND(balas_free)(text);
    return NULL;
}

int main(int argc, char **argv) {
    library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    if (!library) return puts(dlerror()), 1;
    report(FIND(balas_start)(NULL, 0, 0));
    pthread_t thread;
    pthread_create(&thread, NULL, use_extension, NULL);
    pthread_join(thread, NULL);
    report(FIND(balas_eval)("Integer('x')", NULL, NULL));
    /* Ruby is left running, so the library must stay mapped. */
    __typeof__(&balas_eval) eval = FIND(balas_eval);
    dlclose(library);
    printf("%d\n", eval("GC.start", NULL, NULL) == NULL);
}
