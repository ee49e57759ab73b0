/* It rewrites the object's table of imported functions. Unlike a preloaded malloc, that tells
 * Axle's calls from all others, and works beside a sanitizer's. */
#include "scarcity.h"

#include "support.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static atomic_bool is_on, is_lasting;
static atomic_int left;
static const char *_Atomic first_refused;

void scarcity_begin(int granted, bool lasts)
{
    first_refused = NULL;
    left = granted;
    is_lasting = lasts;
    is_on = true;
}

const char *scarcity_end(void)
{
    is_on = false;
    return first_refused;
}

static bool refuses(const char *function)
{
    int turn = is_on ? left-- : 1;
    if (turn == 0)
        first_refused = function;
    else if (turn > 0 || !is_lasting || strcmp(function, "pthread_create") == 0)
        return false;
    errno = ENOMEM;
    return true;
}

typedef int (*compare_fn)(const void *, const void *);

/* Each with its result's type, its refusal, its parameters and its arguments. */
#define REQUESTS(X)                                                                \
    X(malloc, void *, NULL, (size_t a), (a))                                       \
    X(calloc, void *, NULL, (size_t a, size_t b), (a, b))                          \
    X(realloc, void *, NULL, (void *a, size_t b), (a, b))                          \
    X(aligned_alloc, void *, NULL, (size_t a, size_t b), (a, b))                   \
    X(posix_memalign, int, ENOMEM, (void **a, size_t b, size_t c), (a, b, c))      \
    X(strdup, char *, NULL, (const char *a), (a))                                  \
    X(strndup, char *, NULL, (const char *a, size_t b), (a, b))                    \
    X(vasprintf, int, -1, (char **a, const char *b, va_list c), (a, b, c))         \
    X(tsearch, void *, NULL, (const void *a, void **b, compare_fn c), (a, b, c))   \
    X(open_memstream, FILE *, NULL, (char **a, size_t *b), (a, b))                 \
    X(fopen, FILE *, NULL, (const char *a, const char *b), (a, b))                 \
    X(memfd_create, int, -1, (const char *a, unsigned b), (a, b))                  \
    X(mmap, void *, MAP_FAILED, (void *a, size_t b, int c, int d, int e, off_t f), \
      (a, b, c, d, e, f))                                                          \
    X(scandir, int, -1,                                                            \
      (const char *a, struct dirent ***b, int (*c)(const struct dirent *),         \
       int (*d)(const struct dirent **, const struct dirent **)),                  \
      (a, b, c, d))                                                                \
    X(pthread_create, int, EAGAIN,                                                 \
      (pthread_t * a, const pthread_attr_t *b, void *(*c)(void *), void *d), (a, b, c, d))

#define DEFINE(name, type, refusal, parameters, arguments) \
    static type scarce_##name parameters                   \
    {                                                      \
        return refuses(#name) ? refusal : name arguments;  \
    }
REQUESTS(DEFINE)

AXLE_PRINTF(2, 3) static int scarce_asprintf(char **out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = scarce_vasprintf(out, format, arguments);
    va_end(arguments);
    return length;
}

static void *stand_in_for(const char *function)
{
#define ENTRY(name, ...) {#name, (void *)scarce_##name},
    static const struct {
        const char *name;
        void *stand_in;
    } entries[] = {REQUESTS(ENTRY) ENTRY(asprintf, )};
    for (size_t i = 0; i < COUNT(entries); i++)
        if (strcmp(entries[i].name, function) == 0)
            return entries[i].stand_in;
    return NULL;
}

static uintptr_t dynamic_entry(const struct link_map *object, Elf64_Sxword tag)
{
    for (const Elf64_Dyn *entry = object->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    abort();
}

void scarcity_watch(const char *path)
{
    struct link_map *object = NULL;
    void *library = dlopen(path, RTLD_NOW);
    if (!library || dlinfo(library, RTLD_DI_LINKMAP, (void *)&object) != 0 || !object) {
        fprintf(stderr, "%s\n", dlerror());
        abort();
    }
    const Elf64_Rela *imports = (void *)dynamic_entry(object, DT_JMPREL);
    const Elf64_Sym *symbols = (void *)dynamic_entry(object, DT_SYMTAB);
    const char *names = (void *)dynamic_entry(object, DT_STRTAB);
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    int turned = 0;
    for (size_t i = 0; i < dynamic_entry(object, DT_PLTRELSZ) / sizeof *imports; i++) {
        void *stand_in = stand_in_for(names + symbols[ELF64_R_SYM(imports[i].r_info)].st_name);
        uintptr_t slot = object->l_addr + imports[i].r_offset;
        if (!stand_in)
            continue;
        assert_int_equal(mprotect((void *)(slot & -page), page, PROT_READ | PROT_WRITE), 0);
        *(void **)slot = stand_in;
        turned++;
    }
    assert_true(turned > 0);
}
