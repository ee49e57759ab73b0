/* `axle new-backend`: a template's files, with the backend's name put in. */
#include "new_backend.h"

#include "templates.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PLACEHOLDER "mychip" /* and in capitals, for the name in capitals */
#define LOWER_CASE_AND_DIGITS "abcdefghijklmnopqrstuvwxyz0123456789"

enum {
    LONGEST_NAME = 31,
    FILE_COUNT = 2
};

struct file {
    const char *name, *text;
};

static const struct file plain_files[FILE_COUNT] = {{"CMakeLists.txt", plain_CMakeLists_txt},
                                                    {"backend.c", plain_backend_c}};
static const struct file like_cuda_files[FILE_COUNT] = {
    {"CMakeLists.txt", like_cuda_CMakeLists_txt}, {"table.c", like_cuda_table_c}};

/* Resolves a path from this program's folder, wherever the prefix has been moved. */
static bool find_installed(const char *relative, char out[PATH_MAX])
{
    char path[2 * PATH_MAX];
    if (!realpath("/proc/self/exe", out))
        return false;
    snprintf(path, sizeof path, "%.*s/%s", (int)(strrchr(out, '/') - out), out, relative);
    return realpath(path, out);
}

static bool check_name(const char *name)
{
    size_t length = strlen(name);
    if (!length || length > LONGEST_NAME || name[strspn(name, LOWER_CASE_AND_DIGITS "_")]) {
        fprintf(stderr, "axle: \"%s\" cannot name a backend: use 1 to %d of a-z, 0-9 and _\n", name,
                LONGEST_NAME);
        return false;
    }
    char plugin[PATH_MAX];
    char found[PATH_MAX];
    snprintf(plugin, sizeof plugin, BIN_TO_LIB "/axle/libaxle_%s.so", name);
    if (find_installed(plugin, found)) {
        fprintf(stderr, "axle: there is a backend \"%s\" already: %s\n", name, found);
        return false;
    }
    return true;
}

static void put_with_name(FILE *file, const char *text, const char *name)
{
    for (const char *next; (next = strcasestr(text, PLACEHOLDER));) {
        fwrite(text, 1, (size_t)(next - text), file);
        for (const char *letter = name; *letter; letter++)
            fputc(isupper((unsigned char)*next) ? toupper(*letter) : *letter, file);
        text = next + strlen(PLACEHOLDER);
    }
    fputs(text, file);
}

static bool path_of(const char *directory, const struct file *template, char out[PATH_MAX])
{
    errno = ENAMETOOLONG;
    return snprintf(out, PATH_MAX, "%s/%s", directory, template->name) < PATH_MAX;
}

/* A failure leaves its cause in errno. */
static bool write_file(const char *directory, const struct file *template, const char *name)
{
    char path[PATH_MAX];
    FILE *file = path_of(directory, template, path) ? fopen(path, "wx") : NULL;
    if (!file)
        return false;
    put_with_name(file, template->text, name);
    bool written = !ferror(file);
    return fclose(file) == 0 && written;
}

static void remove_project(const char *directory, const struct file *files)
{
    char path[PATH_MAX];
    for (int i = 0; i < FILE_COUNT; i++)
        if (path_of(directory, &files[i], path))
            unlink(path);
    rmdir(directory);
}

static bool write_project(const char *directory, const struct file *files, const char *name)
{
    if (mkdir(directory, 0777) != 0) {
        if (errno == EEXIST)
            fprintf(stderr, "axle: \"%s\" exists already; name a new directory after \"%s\"\n",
                    directory, name);
        else
            fprintf(stderr, "axle: cannot make the directory \"%s\": %s\n", directory,
                    strerror(errno));
        return false;
    }
    signal(SIGXFSZ, SIG_IGN); /* a limit on file sizes is then a failure like any other */
    for (int i = 0; i < FILE_COUNT; i++) {
        if (write_file(directory, &files[i], name))
            continue;
        fprintf(stderr, "axle: cannot write \"%s/%s\": %s\n", directory, files[i].name,
                strerror(errno));
        remove_project(directory, files);
        return false;
    }
    return true;
}

/* As one word of a shell command. */
static void print_path(const char *path)
{
    if (*path == '-')
        fputs("./", stdout);
    if (!path[strspn(path, LOWER_CASE_AND_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZ_./+-")]) {
        fputs(path, stdout);
        return;
    }
    putchar('\'');
    for (; *path; path++)
        if (*path == '\'')
            fputs("'\\''", stdout);
        else
            putchar(*path);
    putchar('\'');
}

static void print_next_steps(const char *name, const char *directory, bool like_cuda)
{
    char path[PATH_MAX];
    printf("Wrote the backend %s.\n", name);
    if (!find_installed(BIN_TO_LIB "/cmake/Axle", path)) {
        puts("It builds against an installed Axle, which this is not. Run `cmake --install` on\n"
             "Axle's build, and give the prefix to the backend's as -DCMAKE_PREFIX_PATH.");
        return;
    }
    char program[PATH_MAX];
    if (!find_installed("axle-conformance", program)) {
        puts("It needs axle-conformance, which this installation lacks. Python wheels have none.");
        puts("Install Axle's .deb or tarball, and give its prefix as -DCMAKE_PREFIX_PATH.");
        return;
    }
    if (like_cuda)
        puts("Put the names of your driver's library and functions into table.c.");
    fputs("To build and test it:\n    cd ", stdout);
    print_path(directory);
    fputs("\n    cmake -B build -DAxle_DIR=", stdout);
    print_path(path);
    puts("\n    cmake --build build\n    ctest --test-dir build --output-on-failure");
    if (find_installed(BIN_TO_DOC "/writing-a-backend.md", path))
        printf("The guide is %s\n", path);
}

int new_backend_write(const char *name, const char *directory, bool like_cuda)
{
    const struct file *files = like_cuda ? like_cuda_files : plain_files;
    if (!check_name(name) || !write_project(directory, files, name))
        return EXIT_FAILURE;
    print_next_steps(name, directory, like_cuda);
    return EXIT_SUCCESS;
}
