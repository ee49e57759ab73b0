#include "check/strands.h"

#include "base/array.h"
#include "check/history.h"
#include "check/plans.h"
#include "stream/stream.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    MOST_UNFINISHED = 256
};

static bool is_finished(const struct checker *checker, const struct strand *strand)
{
    return moment_knows(&checker->host, strand->now.strand) >= strand->now.tick;
}

/* Clocks would grow with every stream ever made, so a new stream goes on where a released one has
 * ended. That costs nothing if the host has seen that end. Otherwise races between the two go
 * unseen, so it is done only when too many such strands have gathered. */
static struct strand *find_spare(const struct checker *checker)
{
    struct strand *oldest = NULL;
    uint32_t unfinished = 0;
    for (uint32_t i = 0; i < checker->strand_count; i++) {
        struct strand *strand = &checker->strands[i];
        if (!strand->released || plans_find(checker, strand->capture_id))
            continue;
        if (is_finished(checker, strand))
            return strand;
        unfinished++;
        oldest = oldest && oldest->now.tick < strand->now.tick ? oldest : strand;
    }
    return unfinished > MOST_UNFINISHED ? oldest : NULL;
}

axle_status strands_add(struct checker *checker, const axle_stream *stream, uint32_t *out)
{
    struct strand *strand = find_spare(checker);
    if (!strand) {
        MAKE_ROOM(checker->strands, checker->strand_count, "the checker");
        strand = &checker->strands[checker->strand_count];
        *strand = (struct strand){.now.strand = checker->strand_count++};
    }
    const char *device = stream->device->name;
    char *name;
    if ((*stream->label ? asprintf(&name, "stream \"%.200s\" of %s", stream->label, device)
                        : asprintf(&name, "stream %" PRIu64 " of %s", stream->id, device)) < 0)
        return AXLE_ERROR_OUT_OF_HOST_MEMORY;
    free(strand->name);
    moment_clear(&strand->captured);
    uint64_t since = is_finished(checker, strand) ? ++checker->last_tick : strand->fresh_since;
    *strand =
        (struct strand){strand->now, .stream = stream, stream->device, name, .fresh_since = since};
    *out = strand->now.strand;
    return AXLE_OK;
}

void strands_clear(struct checker *checker)
{
    for (uint32_t i = 0; i < checker->strand_count; i++) {
        moment_clear(&checker->strands[i].now);
        moment_clear(&checker->strands[i].captured);
        free(checker->strands[i].name);
    }
    free(checker->strands);
    moment_clear(&checker->host);
}

struct moment *strand_moment(struct checker *checker, uint32_t strand, uint64_t capture_id)
{
    struct strand *ours = &checker->strands[strand];
    if (!capture_id)
        return &ours->now;
    if (ours->capture_id != capture_id) {
        ours->capture_id = capture_id;
        moment_set(&ours->captured, &(struct moment){.strand = strand});
    }
    return &ours->captured;
}

axle_status strand_follow(struct checker *checker, struct moment *moment,
                          const struct moment *other)
{
    TRY(moment_join(moment, other));
    moment->tick = ++checker->last_tick;
    return AXLE_OK;
}

axle_status strands_of_device(const struct checker *checker, const axle_device *device,
                              struct moment *out)
{
    for (uint32_t i = checker->strand_count; i--;) /* from the last, so the clock is made once */
        if (checker->strands[i].device == device && !is_finished(checker, &checker->strands[i]))
            TRY(moment_join(out, &checker->strands[i].now));
    return AXLE_OK;
}

axle_status strands_note_complete(struct checker *checker, const struct moment *moment)
{
    TRY(moment_join(&checker->host, moment));
    history_forget(&checker->history, &checker->host);
    return AXLE_OK;
}
