#include "base/log.h"

#include "base/error.h"
#include "base/process.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const level_names[] = {"off", "error", "warning", "info", "debug"};

axle_status log_init(axle_log *log, const axle_runtime_options *options)
{
    if (options->log_level > AXLE_LOG_DEBUG)
        return FAIL(AXLE_ERROR_UNSUPPORTED, "log_level %u is unknown", options->log_level);
    *log = (axle_log){.callback = options->log, .user = options->log_user};
    if (options->log)
        log->callback_level = options->log_level ? options->log_level : AXLE_LOG_WARNING;

    struct text setting = text_of_setting("AXLE_LOG");
    log->is_set = setting.length != 0;
    if (!log->is_set)
        return AXLE_OK;
    for (; log->stderr_level <= AXLE_LOG_DEBUG; log->stderr_level++)
        if (text_equals(setting, level_names[log->stderr_level]))
            return AXLE_OK;
    return FAIL(AXLE_ERROR_INVALID_ARGUMENT,
                "AXLE_LOG is \"%.*s\"; it must be off, error, warning, info or debug",
                TEXT_ARGS(setting));
}

void log_detach_callback(axle_log *log)
{
    lock_acquire(&log->lock);
    log->callback = NULL;
    lock_release(&log->lock);
}

static void emit(axle_log *log, uint32_t level, const char *message, bool to_stderr)
{
    if (to_stderr || level <= log->stderr_level)
        fprintf(stderr, "axle: %s: %s\n", level_names[level], message);
    lock_acquire(&log->lock);
    if (log->callback && level <= log->callback_level && !process_exiting())
        log->callback(log->user, level, message);
    lock_release(&log->lock);
}

void log_insist(axle_log *log, uint32_t level, const char *message)
{
    lock_acquire(&log->lock);
    bool unheard = !log->callback && !log->is_set;
    lock_release(&log->lock);
    emit(log, level, message, unheard);
}

void log_write(axle_log *log, uint32_t level, const char *format, ...)
{
    if (level < AXLE_LOG_ERROR || (level > log->callback_level && level > log->stderr_level))
        return;
    char *message;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&message, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    emit(log, level, message, false);
    free(message);
}
