/* What tests must know of the sanitizer that they are built with. */
#ifndef HARNESS_SANITIZERS_H
#define HARNESS_SANITIZERS_H

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

#if defined(__SANITIZE_THREAD__) || __has_feature(thread_sanitizer)
#define UNDER_TSAN 1
#else
#define UNDER_TSAN 0
#endif

#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#define UNDER_ASAN 1
#else
#define UNDER_ASAN 0
#endif

/* The size of a fill whose only purpose is to last. ThreadSanitizer makes a small one last longer.
 */
#define LASTING(size) ((size) / (UNDER_TSAN ? 16 : 1))

#endif
