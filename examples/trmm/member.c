/* What a device keeps from one product to the next. */
#include "member.h"

#include <stdio.h>

/* A device gets the first that suits it and opens, or else the portable kernel. */
static const struct library *const vendors_libraries[] = {&openblas_library,
#ifdef TRMM_WITH_CUBLAS
                                                          &cublas_library,
#endif
                                                          NULL};

static axle_status open_library(struct member *member)
{
    for (const struct library *const *each = vendors_libraries; *each; each++) {
        if (member->options->portable || !(*each)->suits(member->device))
            continue;
        if ((*each)->open(member->device, &member->state) == AXLE_OK) {
            member->library = *each;
            return AXLE_OK;
        }
        snprintf(member->lack, sizeof member->lack, "%s", axle_last_error());
    }
    TRY(portable_library.open(member->device, &member->state));
    member->library = &portable_library;
    return AXLE_OK;
}

axle_status member_open(struct member *member, axle_device *device,
                        const struct trmm_options *options)
{
    static const char *const labels[ROLES] = {"trmm upload", "trmm compute", "trmm download",
                                              "trmm progress"};
    axle_device_info info = {.struct_size = sizeof info};
    TRY(axle_device_get_info(device, &info));
    member->device = device;
    member->options = options;
    member->share = (struct trmm_share){.device = info.name, .library = "none", .note = ""};
    TRY(open_library(member));

    /* In place, only the timing of the device takes memory. */
    axle_pool_options limited = {sizeof limited,
                                 .limit = member->library->in_place ? 0 : options->memory_limit};
    TRY(axle_pool_create(device, &limited, &member->pool));
    for (int role = 0; role < ROLES; role++) {
        bool needed = role == COMPUTE ||
                      (role == PROGRESS ? options->progress != NULL : !member->library->in_place);
        axle_stream_options labelled = {sizeof labelled, .label = labels[role]};
        if (needed)
            TRY(axle_stream_create(device, &labelled, &member->streams[role]));
    }
    for (int i = 0; i < MOST_FREES; i++)
        TRY(axle_event_create(device, 0, &member->frees[i]));
    return axle_event_create(device, 0, &member->hand_over);
}

void member_close(struct member *member)
{
    if (member->library)
        member->library->close(member->state);
    axle_event_release(member->hand_over);
    for (int i = 0; i < MOST_FREES; i++)
        axle_event_release(member->frees[i]);
    for (int role = 0; role < ROLES; role++)
        axle_stream_release(member->streams[role]);
    axle_pool_release(member->pool);
}

/* One event serves every time, since a wait keeps the record that it saw (E1). */
axle_status member_follow(struct member *member, enum role later, enum role earlier)
{
    TRY(axle_stream_record(member->streams[earlier], member->hand_over));
    return axle_stream_wait(member->streams[later], member->hand_over);
}

void member_note(struct member *member, axle_status status)
{
    if (status == AXLE_OK || member->status != AXLE_OK)
        return;
    member->status = status;
    snprintf(member->message, sizeof member->message, "%s", axle_last_error());
}
