/* Linked with one vendor's table. Writes a C file that compiles only if the vendor's header agrees
 * with every function that the backend binds, and with every attribute id that it uses. */
#include "engine.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    static const char *const roles[] = {
#define NAME_ROLE(role, ...) #role,
        AXLE_VENDOR_CALLS(NAME_ROLE)
#undef NAME_ROLE
    };
    FILE *out = argc == 3 ? fopen(argv[2], "w") : NULL;
    if (!out) {
        fputs("usage: write_check HEADER OUTPUT\n", stderr);
        return 2;
    }
    for (enum axle_attribute i = 0; i < AXLE_ATTRIBUTE_COUNT; i++)
        fprintf(out, "#define OUR_ATTRIBUTE_%d %d\n", i, axle_vendor.attributes[i]);
    fprintf(out, "#include \"%s\"\n#include \"check.h\"\n", argv[1]);
    const char *prefix = axle_vendor.libraries[0].prefix;
    char name[WORD_SIZE];
    for (enum axle_call call = 0; call < AXLE_CALL_COUNT; call++)
        for (const char *names = name_in_shape(call, axle_vendor.shape); next_word(&names, name);)
            fprintf(out,
                    "#ifndef LACKS_%1$s%2$s\nCHECK_CALL(%3$s, %1$s%2$s);\n#endif\n"
                    "#ifndef RENAMES_%1$s%2$s\nCHECK_NAME(%1$s%2$s);\n#endif\n",
                    prefix, name, roles[call]);
    return fclose(out) != 0;
}
