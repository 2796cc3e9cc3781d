/* Ruby for a host program in any language: plain functions, with no macros and no layouts to know.
 *
 * - A function returns NULL, or an error that the caller frees. It never jumps over the caller's frames.
 * - A result goes to the last parameter, which may be NULL if it is not wanted. It is zero after a failure.
 * - Each balas_value that a function gives is a new handle, which keeps its value alive until it is released.
 * - Any thread may call, but not from a signal handler. Text is UTF-8.
 */
#ifndef BALAS_H
#define BALAS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A handle. Zero is never a valid one, and no number is given out twice. */
typedef uint64_t balas_value;

/* No string is NULL. They stay readable until the error is freed, even after balas_stop. */
typedef struct balas_error {
    const char *class_name;
    const char *message;
    const char *backtrace; /* one frame a line, innermost first */
    balas_value exception; /* released with the error; zero if there is no exception object */
} balas_error;

/* An error for a callback to return. A NULL class means RuntimeError. */
balas_error *balas_error_new(const char *class_name, const char *message);
/* Does nothing with NULL. */
void balas_error_free(balas_error *error);

/* Starting and stopping */

enum { BALAS_HANDLE_SIGNALS = 1 };

/* `options` are switches of the `ruby` command, such as "-Ilib" or "--disable-gems". Ruby starts once in a process. */
balas_error *balas_start(const char *const *options, size_t count, unsigned flags);
/* Runs the at_exit blocks, then kills Ruby's threads and the calls still running, and waits for them. */
balas_error *balas_stop(int *exit_status);

/* Running code */

/* Runs `source` at the top level, with local variables of its own. `file_name` is for backtraces, and may be NULL. */
balas_error *balas_eval(const char *source, const char *file_name, balas_value *result);
balas_error *balas_require(const char *feature);
/* As `send` does, it reaches private methods too. */
balas_error *balas_call(balas_value receiver, const char *method, const balas_value *arguments, size_t count,
                        balas_value *result);
/* With a Hash of keywords and a block, either of which may be zero. */
balas_error *balas_call_with(balas_value receiver, const char *method, const balas_value *arguments, size_t count,
                             balas_value keywords, balas_value block, balas_value *result);

/* Handles */

/* A second handle of the same value. */
balas_error *balas_hold(balas_value value, balas_value *result);
balas_error *balas_release(balas_value value);

/* Making values */

balas_error *balas_nil(balas_value *result);
balas_error *balas_bool(int truth, balas_value *result);
balas_error *balas_int(int64_t number, balas_value *result);
balas_error *balas_float(double number, balas_value *result);
balas_error *balas_string(const char *text, size_t length, balas_value *result);
/* A binary String. */
balas_error *balas_bytes(const void *bytes, size_t length, balas_value *result);
balas_error *balas_symbol(const char *name, balas_value *result);
balas_error *balas_array(const balas_value *items, size_t count, balas_value *result);
balas_error *balas_hash(balas_value *result);

/* Reading values */

typedef enum balas_type {
    BALAS_OTHER,
    BALAS_NIL,
    BALAS_BOOL,
    BALAS_INTEGER,
    BALAS_FLOAT,
    BALAS_STRING,
    BALAS_SYMBOL,
    BALAS_ARRAY,
    BALAS_HASH
} balas_type;

balas_error *balas_type_of(balas_value value, balas_type *result);
/* Zero for nil and false. */
balas_error *balas_to_bool(balas_value value, int *result);
/* Only of an Integer. RangeError if it does not fit. */
balas_error *balas_to_int(balas_value value, int64_t *result);
/* Of any real number. */
balas_error *balas_to_float(balas_value value, double *result);
/* A copy of a String or a Symbol, converted to UTF-8, with a NUL after its `length` bytes. Free it with balas_free. */
balas_error *balas_to_string(balas_value value, char **text, size_t *length);
/* The same for a String's bytes as they are. */
balas_error *balas_to_bytes(balas_value value, char **bytes, size_t *length);
void balas_free(void *copy);

/* Arrays and Hashes */

balas_error *balas_length(balas_value array_or_hash, size_t *result);
/* As `array[index]`: a negative index counts from the end, and one out of range gives nil. */
balas_error *balas_array_get(balas_value array, int64_t index, balas_value *result);
balas_error *balas_array_push(balas_value array, balas_value item);
/* As `hash[key]`. */
balas_error *balas_hash_get(balas_value hash, balas_value key, balas_value *result);
balas_error *balas_hash_set(balas_value hash, balas_value key, balas_value value);
/* An Array of the keys, in order. */
balas_error *balas_hash_keys(balas_value hash, balas_value *result);

/* Callbacks */

/* It runs on the thread that called the method, while other threads run Ruby, and it must return.
 *
 * `self`, the arguments and `block` (zero without one) are released afterwards: keep one with balas_hold. Keywords
 * come as a last Hash. Ruby releases the handle left in `result`, where zero means nil, and raises and frees an error
 * that is returned. `data` must stay valid until balas_stop has returned. */
typedef balas_error *(*balas_callback)(void *data, balas_value self, const balas_value *arguments, size_t count,
                                       balas_value block, balas_value *result);

/* A public method of a class or module. `arity` is the number of arguments, or -1 for any. */
balas_error *balas_define_method(balas_value class_or_module, const char *name, balas_callback callback, void *data,
                                 int arity);
/* As `def` at the top level. */
balas_error *balas_define_function(const char *name, balas_callback callback, void *data, int arity);
/* A Proc, to pass as a block. */
balas_error *balas_proc(balas_callback callback, void *data, balas_value *result);

#ifdef __cplusplus
}
#endif

#endif
