/* Sharing a product between devices. Each takes some of B's lines and all of A, so no tile of B
 * passes from one device to another. */
#include "member.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct trmm_team {
    struct trmm_options options;
    uint32_t count;
    struct member *members;
    double *given;   /* the options' weights */
    double *weights; /* of the present product; 0 for a device that has no part in it */
    pthread_t *threads;
};

static axle_status check_team(axle_device *const *devices, uint32_t count,
                              const struct trmm_options *options)
{
    if (!devices || !count)
        return REFUSE("devices is empty");
    TRY(check_size("tile", options->tile, 0));
    bool any = !options->weights;
    for (uint32_t i = 0; i < count; i++) {
        if (!devices[i])
            return REFUSE("devices[%u] is NULL", i);
        for (uint32_t j = 0; j < i; j++)
            if (devices[i] == devices[j])
                return REFUSE("devices[%u] is devices[%u] again", i, j);
        if (options->weights && !(options->weights[i] >= 0 && isfinite(options->weights[i])))
            return REFUSE("weights[%u] is %g; it must be finite and not negative", i,
                          options->weights[i]);
        any = any || options->weights[i] > 0;
    }
    return any ? AXLE_OK : REFUSE("weights are all 0");
}

static axle_status open_team(struct trmm_team *team, axle_device *const *devices, uint32_t count)
{
    team->members = calloc(count, sizeof *team->members);
    team->given = calloc(count, sizeof *team->given);
    team->weights = calloc(count, sizeof *team->weights);
    team->threads = calloc(count, sizeof *team->threads);
    if (!team->members || !team->given || !team->weights || !team->threads)
        return NO_MEMORY();
    team->count = count;
    if (team->options.weights)
        team->options.weights = memcpy(team->given, team->options.weights, count * sizeof(double));
    for (uint32_t i = 0; i < count; i++)
        TRY(member_open(&team->members[i], devices[i], &team->options));
    return AXLE_OK;
}

axle_status trmm_team_create(axle_device *const *devices, uint32_t count,
                             const struct trmm_options *options, struct trmm_team **out)
{
    const struct trmm_options chosen = options ? *options : (struct trmm_options){0};
    if (!out)
        return REFUSE("out is NULL");
    TRY(check_team(devices, count, &chosen));
    struct trmm_team *team = calloc(1, sizeof *team);
    if (!team)
        return NO_MEMORY();
    team->options = chosen;
    axle_status status = open_team(team, devices, count);
    if (status == AXLE_OK)
        *out = team;
    else
        trmm_team_destroy(team);
    return status;
}

void trmm_team_destroy(struct trmm_team *team)
{
    if (!team)
        return;
    for (uint32_t i = 0; i < team->count; i++)
        member_close(&team->members[i]);
    free(team->threads);
    free(team->weights);
    free(team->given);
    free(team->members);
    free(team);
}

const struct trmm_share *trmm_team_share(const struct trmm_team *team, uint32_t index)
{
    return team && index < team->count ? &team->members[index].share : NULL;
}

static axle_status blame(const struct member *member, axle_status status, const char *message)
{
    return status == AXLE_OK ? AXLE_OK : axle_fail(status, "%s: %s", member->share.device, message);
}

static axle_status begin(struct trmm_team *team, const struct trmm_problem *given,
                         struct trmm_problem *out)
{
    if (!team)
        return REFUSE("team is NULL");
    TRY(trmm_check(given, out));
    for (uint32_t i = 0; i < team->count; i++) {
        struct member *member = &team->members[i];
        member->status = AXLE_OK;
        member->share = (struct trmm_share){
            .device = member->share.device, .library = member->library->name, .note = member->lack};
    }
    return AXLE_OK;
}

/* Gives the weight 1, or the caller's, to each device that can do the precision. */
static axle_status enlist(struct trmm_team *team, const struct trmm_problem *problem,
                          uint32_t *out_count)
{
    *out_count = 0;
    for (uint32_t i = 0; i < team->count; i++) {
        struct member *member = &team->members[i];
        team->weights[i] = team->options.weights ? team->options.weights[i] : 1;
        axle_status status = member->library->load && team->weights[i] > 0
                                 ? member->library->load(member->state, problem)
                                 : AXLE_OK;
        if (status == AXLE_ERROR_UNSUPPORTED) {
            snprintf(member->message, sizeof member->message, "%s", axle_last_error());
            member->share.library = "none";
            member->share.note = member->message;
            team->weights[i] = 0;
        } else {
            TRY(blame(member, status, axle_last_error()));
        }
        *out_count += team->weights[i] > 0;
    }
    if (*out_count)
        return AXLE_OK;
    axle_fail(AXLE_ERROR_UNSUPPORTED, "no device can do the precision %c", problem->precision);
    for (uint32_t i = 0; i < team->count; i++)
        if (team->members[i].share.note == team->members[i].message)
            axle_fail(AXLE_ERROR_UNSUPPORTED, "%s. %s: %s", axle_last_error(),
                      team->members[i].share.device, team->members[i].message);
    return AXLE_ERROR_UNSUPPORTED;
}

static axle_status weigh_by_speed(struct trmm_team *team, const struct trmm_problem *problem)
{
    for (uint32_t i = 0; i < team->count; i++) {
        struct member *member = &team->members[i];
        axle_status status =
            team->weights[i] > 0 ? speed_estimate(member, problem, &team->weights[i]) : AXLE_OK;
        TRY(blame(member, status, axle_last_error()));
    }
    return AXLE_OK;
}

axle_status trmm_estimate(struct trmm_team *team, const struct trmm_problem *problem, double *out)
{
    struct trmm_problem checked;
    uint32_t able;
    if (!out)
        return REFUSE("out is NULL");
    TRY(begin(team, problem, &checked));
    TRY(enlist(team, &checked, &able));
    TRY(weigh_by_speed(team, &checked));
    *out = 0;
    for (uint32_t i = 0; i < team->count; i++)
        *out += team->weights[i];
    return AXLE_OK;
}

static axle_status share_out(struct trmm_team *team, const struct trmm_problem *problem)
{
    uint32_t able;
    TRY(enlist(team, problem, &able));
    if (able > 1 && !team->options.weights)
        TRY(weigh_by_speed(team, problem));
    for (uint32_t i = 0; i < team->count; i++) {
        struct member *member = &team->members[i];
        int64_t first = trmm_cut(trmm_lines(problem), team->weights, team->count, i);
        int64_t end = trmm_cut(trmm_lines(problem), team->weights, team->count, i + 1);
        struct trmm_problem share = trmm_slice(problem, first, end - first);
        member->share.lines = end - first;
        axle_status status = end > first ? plan_make(member, &share) : AXLE_OK;
        TRY(blame(member, status, axle_last_error()));
    }
    return AXLE_OK;
}

static void *run_member(void *user)
{
    struct member *member = user;
    axle_pool_info pool = {.struct_size = sizeof pool};
    double began = trmm_clock();
    tasks_run(member);
    member->share.seconds = trmm_clock() - began;
    member_note(member, axle_pool_get_info(member->pool, &pool));
    member->share.bytes_reserved = pool.peak_reserved;
    return NULL;
}

/* Each device has a thread to queue its work, since a driver may block while its queue is full, or
 * on pageable memory. The caller takes the last device, and any for which there is no thread. */
static void run_members(struct trmm_team *team, struct progress *progress)
{
    int64_t lines_left = progress->total / TICKS;
    uint32_t started = 0;
    for (uint32_t i = 0; i < team->count; i++) {
        struct member *member = &team->members[i];
        if (!member->share.lines)
            continue;
        member->progress = progress;
        lines_left -= member->share.lines;
        if (lines_left && pthread_create(&team->threads[started], NULL, run_member, member) == 0)
            started++;
        else
            run_member(member);
    }
    while (started--)
        pthread_join(team->threads[started], NULL);
}

axle_status trmm(struct trmm_team *team, const struct trmm_problem *problem)
{
    struct trmm_problem p;
    TRY(begin(team, problem, &p));
    if (!p.m || !p.n)
        return AXLE_OK;
    if (!p.b)
        return REFUSE("b is NULL");
    if (p.alpha[0] == 0 && p.alpha[1] == 0) { /* as in BLAS, neither matrix is read */
        for (int64_t column = 0; column < p.n; column++)
            memset(element_at(&p, p.b, p.ldb, 0, column), 0, (size_t)p.m * trmm_element_size(&p));
        return AXLE_OK;
    }
    if (!p.a)
        return REFUSE("a is NULL");
    TRY(share_out(team, &p));

    struct progress progress = {PTHREAD_MUTEX_INITIALIZER, 0, trmm_lines(&p) * TICKS};
    axle_device_info first = {.struct_size = sizeof first};
    TRY(axle_device_get_info(team->members[0].device, &first));
    TRY(axle_trace_begin_range(first.runtime, "trmm"));
    run_members(team, &progress);
    TRY(axle_trace_end_range(first.runtime));
    for (uint32_t i = 0; i < team->count; i++) {
        struct member *member = &team->members[i];
        TRY(blame(member, member->status, member->message));
        speed_learn(member, &p);
    }
    return AXLE_OK;
}
