/* Types for debuggers and profilers. */
#ifndef RUBY_DEBUG_H
#define RUBY_DEBUG_H 1

#include "ruby/ruby.h"

typedef VALUE (*rb_debug_inspector_func_t)(const rb_debug_inspector_t *inspector, void *data);
typedef void (*rb_postponed_job_func_t)(void *data);
typedef unsigned int rb_postponed_job_handle_t;

#define POSTPONED_JOB_HANDLE_INVALID ((rb_postponed_job_handle_t)UINT_MAX)

#define RB_DEBUG_INSPECTOR_FRAME_DEPTH rb_debug_inspector_frame_depth

#endif
