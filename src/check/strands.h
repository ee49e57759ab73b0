/* The order that the program has asked for: between streams, and between them and the host. */
#ifndef CHECK_STRANDS_H
#define CHECK_STRANDS_H

#include "check/checker.h"

/* Gives a new stream a strand, by its index. */
axle_status strands_add(struct checker *checker, const axle_stream *stream, uint32_t *out);
void strands_clear(struct checker *checker);

/* The strand's moment in that capture, or outside all if the id is 0. */
struct moment *strand_moment(struct checker *checker, uint32_t strand, uint64_t capture_id);

/* Puts a strand's moment after the other. */
axle_status strand_follow(struct checker *checker, struct moment *moment,
                          const struct moment *other);

/* Puts `out` after the ends of all of the device's streams, released ones too. */
axle_status strands_of_device(const struct checker *checker, const axle_device *device,
                              struct moment *out);

/* The host has seen this moment complete. */
axle_status strands_note_complete(struct checker *checker, const struct moment *moment);

#endif
