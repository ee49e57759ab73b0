/* All that a test needs. To add a test, write this in the file of its area:
 *
 *     TEST(S1, what_the_rule_promises)
 *     {
 *         void *memory = new_memory(f, 64, 0xAA);
 *         OK(fill_bytes(f->stream, memory, 0xBB, 64));
 *         FINISH(f->stream);
 *         EXPECT_FILLED(f->device, memory, 0xBB, 64);
 *     }
 *
 * A failed check leaves the test at once, perhaps with work still queued. So take everything from
 * the fixture, above all what queued work points at, and check only on the test's own thread. Reach
 * device memory only through copies, and skip by capability, never by vendor. */
#ifndef CONFORMANCE_H
#define CONFORMANCE_H

#include "harness/blocks.h"
#include "harness/expect.h"
#include "harness/fixture.h"
#include "harness/gate.h"
#include "harness/graphs.h"
#include "harness/launcher.h"
#include "harness/sanitizers.h"
#include "harness/test.h"

#include <stdlib.h>
#include <string.h>

#endif
