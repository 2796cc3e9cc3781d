// test: balas-only
// test: standard-library
// test: gc-stress 5000
/* ruby_init and nothing else, on a small stack of a thread that is not the first. */
#include <pthread.h>
#include <ruby.h>

static void *run(void *unused) {
    ruby_init();
    rb_eval_string("p 3.times.to_a, Encoding.list.size, \"\\u3042\".encode('Shift_JIS').bytes, 1.then { it + 1 }\n"
                   "def down(depth) = down(depth + 1) + 1\n"
                   "begin; down(0); rescue SystemStackError => error; p error.class; end\n"
                   "kept = Array.new(1000) { it.to_s }; GC.start; p kept.last\n"
                   "p Balas::JIT.enabled?, $LOAD_PATH\n"
                   "File.write(\"#{ENV['SCRATCH']}/yaml.rb\", 'puts :own')\n"
                   "$LOAD_PATH << ENV['SCRATCH']\n"
                   "require 'yaml'\n"
                   "require 'json'; require 'csv'\n"
                   "puts JSON.generate(CSV.parse_line('a,b'))\n"
                   "begin; require 'absent'; rescue LoadError => error; puts error.message; end\n"
                   "$folders = $LOAD_PATH.dup");
    ruby_init_loadpath();
    rb_eval_string("p $folders == $LOAD_PATH");
    return (void *)(intptr_t)ruby_cleanup(0);
}

int main(void) {
    pthread_t thread;
    pthread_attr_t attributes;
    void *status;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 20);
    if (pthread_create(&thread, &attributes, run, NULL) != 0) return 1;
    pthread_join(thread, &status);
    return (int)(intptr_t)status;
}
