#include "check/history.h"

#include "base/array.h"
#include "check/findings.h"

/* Each row of a strided copy takes a record. */
#define MOST_ROWS 65536

static place_t start_of(const struct touch *touch)
{
    return (place_t)touch->space << 64 | (uintptr_t)touch->at.address;
}

static size_t row_count(const struct touch *touch)
{
    size_t rows = touch->extent[0] ? touch->extent[1] * touch->extent[2] : 0;
    return rows < MOST_ROWS ? rows : MOST_ROWS;
}

static place_t start_of_row(const struct touch *touch, size_t row)
{
    if (row == 0) /* most have no other, and a division is slow */
        return start_of(touch);
    size_t offset =
        row % touch->extent[1] * touch->at.pitch[0] + row / touch->extent[1] * touch->at.pitch[1];
    return start_of(touch) + offset;
}

static axle_status check_trail(const struct run *trail, uint64_t known, const struct touch *touch,
                               const struct mark *mark)
{
    if (!trail_find(trail, start_of(touch), start_of(touch) + touch_length(touch), known))
        return AXLE_OK;
    for (size_t row = 0; row < row_count(touch); row++) {
        place_t begin = start_of_row(touch, row);
        place_t end = begin + touch->extent[0];
        const struct run *run = trail_find(trail, begin, end, known);
        if (run)
            return found_race(mark, touch, &run->mark,
                              (struct span){(uintptr_t)(run->begin > begin ? run->begin : begin),
                                            (uintptr_t)(run->end < end ? run->end : end)});
    }
    return AXLE_OK;
}

axle_status history_check(const struct checker *checker, const struct history *history,
                          const struct actor *actor, const struct touch *touch,
                          const struct mark *mark)
{
    for (uint32_t strand = 0; strand < history->count; strand++) {
        const struct trails *trails = &history->by_strand[strand];
        uint64_t known = actor_knows(checker, actor, strand);
        if (trail_has_news(trails->writes, known))
            TRY(check_trail(trails->writes, known, touch, mark));
        if (touch->writes && trail_has_news(trails->reads, known))
            TRY(check_trail(trails->reads, known, touch, mark));
    }
    return AXLE_OK;
}

axle_status history_add(struct history *history, const struct touch *touch, const struct mark *mark)
{
    while (history->count <= mark->deed->strand) {
        MAKE_ROOM(history->by_strand, history->count, "the checker");
        history->by_strand[history->count++] = (struct trails){0};
    }
    struct trails *trails = &history->by_strand[mark->deed->strand];
    for (size_t row = 0; row < row_count(touch); row++) {
        place_t begin = start_of_row(touch, row);
        TRY(trail_write(touch->writes ? &trails->writes : &trails->reads, begin,
                        begin + touch->extent[0], mark));
    }
    return AXLE_OK;
}

axle_status history_erase(struct history *history, const struct touch *touch)
{
    place_t end = start_of(touch) + touch_length(touch);
    for (uint32_t strand = 0; strand < history->count; strand++) {
        TRY(trail_write(&history->by_strand[strand].reads, start_of(touch), end, NULL));
        TRY(trail_write(&history->by_strand[strand].writes, start_of(touch), end, NULL));
    }
    return AXLE_OK;
}

/* A NULL moment comes after all. */
void history_forget(struct history *history, const struct moment *moment)
{
    for (uint32_t strand = 0; strand < history->count; strand++) {
        uint64_t known = moment ? moment_knows(moment, strand) : UINT64_MAX;
        trail_forget(&history->by_strand[strand].reads, known);
        trail_forget(&history->by_strand[strand].writes, known);
    }
}

void history_clear(struct history *history)
{
    history_forget(history, NULL);
    free(history->by_strand);
    *history = (struct history){0};
}
