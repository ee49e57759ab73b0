#include "races.h"

#include <stdlib.h>

struct set {
    uint64_t bits[MAX_OPS / 64];
};

struct use {
    int op, graph, buffer; /* graph is NONE outside a capture */
    uint32_t begin, end;
    bool writes;
};

struct finder {
    struct program program; /* a copy, whose launches are changed in place */
    struct set host, streams[MAX_HANDLES], lanes[MAX_HANDLES], events[MAX_HANDLES];
    int lane_graphs[MAX_HANDLES], event_graphs[MAX_HANDLES];
    struct set outside[MAX_HANDLES], to_join[MAX_HANDLES]; /* by graph */
    struct set last_replays[MAX_HANDLES];                  /* by the first graph of a pool */
    int leaders[MAX_HANDLES], pool_leaders[MAX_HANDLES];
    bool freed[MAX_BUFFERS], users[MAX_BUFFERS][MAX_HANDLES];
    struct use *uses;
    int use_count;
};

static void put(struct set *set, int op)
{
    set->bits[op / 64] |= UINT64_C(1) << op % 64;
}

static bool has(const struct set *set, int op)
{
    return set->bits[op / 64] >> op % 64 & 1;
}

/* False if that adds nothing. */
static bool unite(struct set *set, const struct set *other)
{
    bool grew = false;
    for (int i = 0; i < MAX_OPS / 64; i++) {
        grew |= (other->bits[i] & ~set->bits[i]) != 0;
        set->bits[i] |= other->bits[i];
    }
    return grew;
}

static struct set *set_of(struct finder *f, int stream, int graph)
{
    if (graph == NONE) {
        unite(&f->streams[stream], &f->host);
        return &f->streams[stream];
    }
    if (f->lane_graphs[stream] != graph)
        f->lanes[stream] = (struct set){0};
    f->lane_graphs[stream] = graph;
    return &f->lanes[stream];
}

static bool races(struct finder *f, const struct set *before, struct use use)
{
    for (int i = 0; i < f->use_count; i++) {
        const struct use *other = &f->uses[i];
        if (other->buffer == use.buffer && other->graph == use.graph &&
            (other->writes || use.writes) && other->begin < use.end && use.begin < other->end &&
            !has(before, other->op))
            return true;
    }
    if (f->use_count % 1024 == 0) {
        struct use *grown = realloc(f->uses, (f->use_count + 1024) * sizeof *grown);
        if (!grown)
            abort();
        f->uses = grown;
    }
    f->uses[f->use_count++] = use;
    return false;
}

static bool is_command(const struct op *op)
{
    return op->kind >= OP_FILL && op->kind <= OP_CALL;
}

/* Only a graph's own blocks are freed before a replay, and nothing else can meet them there. */
static bool command_races(struct finder *f, const struct set *before, const struct op *op,
                          int index, int graph)
{
    bool whole = op->kind == OP_LAUNCH;
    struct use read = {
        index, graph, op->src, op->offset, whole ? UINT32_MAX : op->offset + op->count, false};
    struct use write = {index, graph, op->dst, read.begin, read.end, true};
    return (op->kind != OP_FILL && !f->freed[op->src] && races(f, before, read)) ||
           (!f->freed[op->dst] && races(f, before, write));
}

static bool free_races(struct finder *f, struct set before, const struct op *op, int index)
{
    for (int user = 0; user < MAX_HANDLES; user++)
        if (f->users[op->dst][user] && op->graph != NONE)
            return false; /* such a block goes to no one during the capture */
        else if (f->users[op->dst][user])
            unite(&before, &f->streams[user]);
    return races(f, &before, (struct use){index, op->graph, op->dst, 0, UINT32_MAX, true});
}

static bool replay_races(struct finder *f, struct set *before, int graph, int index)
{
    struct set *last = &f->last_replays[f->leaders[graph]];
    unite(before, &f->outside[graph]);
    unite(before, last);
    *last = *before;
    for (const struct op *op = f->program.ops; op < f->program.ops + index; op++)
        if (op->graph == graph && is_command(op) && command_races(f, before, op, index, NONE))
            return true;
    return false;
}

static void begin_capture(struct finder *f, const struct op *op)
{
    int graph = NONE;
    for (const struct op *end = op; graph == NONE; end++)
        if (end->kind == OP_END || end->kind == OP_SPOIL)
            graph = end->handle;
    if (op->handle != NONE && f->pool_leaders[op->handle] == NONE)
        f->pool_leaders[op->handle] = graph;
    f->leaders[graph] = op->handle == NONE ? graph : f->pool_leaders[op->handle];
    set_of(f, op->stream, graph);
}

static bool stream_op_races(struct finder *f, const struct op *op, int index)
{
    bool joins = op->graph != NONE && f->lane_graphs[op->stream] != op->graph;
    struct set *before = set_of(f, op->stream, op->graph);
    put(before, index);
    if (op->graph != NONE && (joins || is_command(op)))
        put(&f->to_join[op->graph], index);
    switch (op->kind) {
    case OP_RECORD:
        f->events[op->handle] = *before;
        f->event_graphs[op->handle] = op->graph;
        return false;
    case OP_WAIT:
        unite(f->event_graphs[op->handle] == op->graph ? before : &f->outside[op->graph],
              &f->events[op->handle]);
        return false;
    case OP_USE:
        f->users[op->dst][op->stream] = true;
        return false;
    case OP_STREAM_FREE:
        f->freed[op->dst] = true;
        return free_races(f, *before, op, index);
    case OP_BEGIN:
        begin_capture(f, op);
        return false;
    case OP_END:
        return unite(before, &f->to_join[op->graph]);
    case OP_REPLAY:
        return replay_races(f, before, op->handle, index);
    default:
        return is_command(op) && command_races(f, before, op, index, op->graph);
    }
}

static bool op_races(struct finder *f, const struct op *op, int index)
{
    struct op *launch;
    switch (op->kind) {
    case OP_CREATE:
        if (op->type == POOL)
            f->pool_leaders[op->handle] = NONE;
        if (op->type == EVENT) {
            f->events[op->handle] = (struct set){0};
            f->event_graphs[op->handle] = NONE;
        }
        return false;
    case OP_FREE:
        return free_races(f, f->host, op, index);
    case OP_READ:
        put(&f->host, index);
        return races(f, &f->host, (struct use){index, NONE, op->src, 0, UINT32_MAX, false});
    case OP_SYNC:
        unite(&f->host, op->type == STREAM ? &f->streams[op->handle] : &f->events[op->handle]);
        return false;
    case OP_SYNC_DEVICE:
        for (int stream = op->handle; stream < MAX_HANDLES; stream += DEVICES)
            unite(&f->host, &f->streams[stream]);
        return false;
    case OP_SET_LAUNCH:
        launch = &f->program.ops[find_launch(&f->program, op->handle, op->launch)];
        launch->dst = op->dst;
        launch->src = op->src;
        return false;
    case OP_RELEASE:
    case OP_ALLOC:
    case OP_TRIM:
    case OP_OPEN:
    case OP_SET_ARG:
        return false;
    default:
        return stream_op_races(f, op, index);
    }
}

int find_first_race(const struct program *program)
{
    struct finder *f = calloc(1, sizeof *f);
    f->program = *program;
    for (int i = 0; i < MAX_HANDLES; i++)
        f->lane_graphs[i] = NONE;
    int found = NONE;
    for (int i = 0; i < program->op_count && found == NONE; i++)
        if (op_races(f, &f->program.ops[i], i))
            found = i;
    free(f->uses);
    free(f);
    return found;
}
