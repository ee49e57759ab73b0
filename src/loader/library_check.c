#include "loader/library_check.h"

#include "base/error.h"
#include "loader/elf_file.h"

#if defined(__x86_64__)
#define RELOCATION(name) R_X86_64_##name
#define RELOCATION_ADDRESS R_X86_64_64
#else
#define RELOCATION(name) R_AARCH64_##name
#define RELOCATION_ADDRESS R_AARCH64_ABS64
#endif

/* Packed relocations, which older C libraries do not name. */
enum {
    TAG_RELRSZ = 35,
    TAG_RELR = 36,
    TAG_RELRENT = 37,
    PLAIN_TAGS = 38
};

struct library {
    struct elf_file elf;
    uint64_t dynamic;
    uint64_t tag[PLAIN_TAGS]; /* each plain tag's value, or 0 */
    uint64_t gnu_hash, versions, versions_needed, versions_defined, relative_count;
    uint64_t symbol_count, last_version;
    uint64_t hooks_relocated; /* entries of the init and fini arrays that got an address */
};

#define READ(library, address, out) elf_read(&(library)->elf, address, out, sizeof *(out))

static bool is_string(const struct library *library, uint64_t offset)
{
    return offset < library->tag[DT_STRSZ];
}

static bool is_code(const struct library *library, uint64_t address)
{
    return elf_maps(&library->elf, address, 1, PF_X);
}

static uint64_t *tag_slot(struct library *library, int64_t tag)
{
    switch (tag) {
    case DT_GNU_HASH:
        return &library->gnu_hash;
    case DT_VERSYM:
        return &library->versions;
    case DT_VERNEED:
        return &library->versions_needed;
    case DT_VERDEF:
        return &library->versions_defined;
    case DT_RELACOUNT:
        return &library->relative_count;
    default:
        return tag > 0 && tag < PLAIN_TAGS ? &library->tag[tag] : NULL;
    }
}

static bool names_a_string(int64_t tag)
{
    return tag == DT_NEEDED || tag == DT_SONAME || tag == DT_RPATH || tag == DT_RUNPATH ||
           tag == DT_AUXILIARY || tag == DT_FILTER;
}

static bool read_dynamic(struct library *library)
{
    for (size_t i = 0; i < library->elf.header.e_phnum; i++)
        if (library->elf.segments[i].p_type == PT_DYNAMIC)
            library->dynamic = library->elf.segments[i].p_vaddr;
    uint64_t last_string = 0;
    for (uint64_t at = library->dynamic;; at += sizeof(Elf64_Dyn)) {
        Elf64_Dyn entry;
        if (!library->dynamic || !READ(library, at, &entry))
            return false;
        if (entry.d_tag == DT_NULL)
            break;
        uint64_t value = entry.d_un.d_val;
        uint64_t *slot = tag_slot(library, entry.d_tag);
        bool may_be_zero = entry.d_tag == DT_SYMBOLIC || entry.d_tag == DT_BIND_NOW ||
                           entry.d_tag == DT_DEBUG || entry.d_tag == DT_FLAGS ||
                           entry.d_tag == DT_RELA || entry.d_tag == DT_RELASZ ||
                           entry.d_tag == DT_RELACOUNT || names_a_string(entry.d_tag);
        if (slot && !value && !may_be_zero)
            return false;
        if (slot)
            *slot = value;
        if (names_a_string(entry.d_tag) && value > last_string)
            last_string = value;
    }
    uint64_t size = library->tag[DT_STRSZ];
    const char *strings = elf_bytes_at(&library->elf, library->tag[DT_STRTAB], size);
    return library->tag[DT_STRTAB] && library->tag[DT_SYMTAB] && strings &&
           is_string(library, last_string) && strings[size - 1] == '\0';
}

/* The hash tables are all that says how many symbols there are. */
static bool check_gnu_hash(struct library *library)
{
    struct {
        uint32_t buckets, first_symbol, filter_words, shift;
    } table;
    if (!READ(library, library->gnu_hash, &table) || !table.buckets || !table.filter_words ||
        (table.filter_words & (table.filter_words - 1)))
        return false;
    uint64_t buckets = library->gnu_hash + sizeof table + 8 * (uint64_t)table.filter_words;
    uint64_t chains = buckets + 4 * (uint64_t)table.buckets;
    if (!elf_bytes_at(&library->elf, library->gnu_hash, chains - library->gnu_hash))
        return false;

    uint64_t last = 0;
    for (uint64_t at = buckets; at < chains; at += 4) {
        uint32_t symbol;
        if (!READ(library, at, &symbol) || (symbol && symbol < table.first_symbol))
            return false;
        last = symbol > last ? symbol : last;
    }
    for (uint32_t hash = 0; last && !(hash & 1); last++)
        if (!READ(library, chains + 4 * (last - table.first_symbol), &hash))
            return false;
    library->symbol_count = last;
    return true;
}

static bool check_classic_hash(struct library *library)
{
    struct {
        uint32_t buckets, symbols;
    } table;
    if (!library->tag[DT_HASH] || !READ(library, library->tag[DT_HASH], &table) || !table.buckets)
        return false;
    uint64_t buckets = library->tag[DT_HASH] + sizeof table;
    uint64_t chains = buckets + 4 * (uint64_t)table.buckets;
    uint64_t steps = 0; /* each symbol is on one chain, so more steps than symbols is a loop */
    for (uint64_t bucket = buckets; bucket < chains; bucket += 4) {
        uint32_t symbol = 1;
        for (uint64_t at = bucket; symbol; at = chains + 4 * (uint64_t)symbol)
            if (!READ(library, at, &symbol) || symbol >= table.symbols ||
                (symbol && ++steps > table.symbols))
                return false;
    }
    library->symbol_count = table.symbols;
    return elf_bytes_at(&library->elf, chains, 4 * (uint64_t)table.symbols) != NULL;
}

static void note_version(struct library *library, uint16_t index)
{
    if ((index & 0x7fffU) > library->last_version)
        library->last_version = index & 0x7fffU;
}

static bool is_dependency(const struct library *library, uint64_t name)
{
    Elf64_Dyn entry;
    for (uint64_t at = library->dynamic; READ(library, at, &entry) && entry.d_tag != DT_NULL;
         at += sizeof entry)
        if (entry.d_tag == DT_NEEDED && entry.d_un.d_val == name)
            return true;
    return false;
}

static bool check_versions(struct library *library)
{
    for (uint64_t at = library->versions_needed; at;) {
        Elf64_Verneed need;
        if (!READ(library, at, &need) || !is_dependency(library, need.vn_file))
            return false;
        for (uint64_t item = at + need.vn_aux; item;) {
            Elf64_Vernaux version;
            if (!READ(library, item, &version) || !is_string(library, version.vna_name))
                return false;
            note_version(library, version.vna_other);
            item = version.vna_next ? item + version.vna_next : 0;
        }
        at = need.vn_next ? at + need.vn_next : 0;
    }
    for (uint64_t at = library->versions_defined; at;) {
        Elf64_Verdef definition;
        Elf64_Verdaux name;
        if (!READ(library, at, &definition) || !READ(library, at + definition.vd_aux, &name) ||
            !is_string(library, name.vda_name))
            return false;
        note_version(library, definition.vd_ndx);
        at = definition.vd_next ? at + definition.vd_next : 0;
    }
    return !library->versions == !library->last_version;
}

static bool check_symbol(const struct library *library, uint64_t index)
{
    Elf64_Sym symbol;
    uint16_t version = 0;
    if (!READ(library, library->tag[DT_SYMTAB] + index * sizeof symbol, &symbol) ||
        (library->versions && !READ(library, library->versions + 2 * index, &version)) ||
        (version & 0x7fffU) > library->last_version || !is_string(library, symbol.st_name))
        return false;
    if (symbol.st_shndx == SHN_UNDEF) /* if it were bound locally, it would point at the header */
        return index == 0 || (ELF64_ST_BIND(symbol.st_info) != STB_LOCAL && !symbol.st_value &&
                              ELF64_ST_VISIBILITY(symbol.st_other) == STV_DEFAULT);
    unsigned type = ELF64_ST_TYPE(symbol.st_info);
    return (type != STT_FUNC && type != STT_GNU_IFUNC) || is_code(library, symbol.st_value);
}

static bool check_symbols(const struct library *library)
{
    for (uint64_t i = 0; i < library->symbol_count; i++)
        if (!check_symbol(library, i))
            return false;
    return true;
}

static bool is_hook(const struct library *library, uint64_t address)
{
    return address - library->tag[DT_INIT_ARRAY] < library->tag[DT_INIT_ARRAYSZ] ||
           address - library->tag[DT_FINI_ARRAY] < library->tag[DT_FINI_ARRAYSZ];
}

/* A word that the loader sets to its base address plus target. */
static bool check_relative(struct library *library, uint64_t address, uint64_t target)
{
    if (!is_hook(library, address))
        return true;
    library->hooks_relocated++;
    return address % 8 == 0 && is_code(library, target);
}

static bool check_relocation(struct library *library, const Elf64_Rela *relocation)
{
    uint64_t type = ELF64_R_TYPE(relocation->r_info);
    if (type == RELOCATION(NONE))
        return true;
    if (type == RELOCATION(COPY) || !elf_maps(&library->elf, relocation->r_offset, 8, PF_W) ||
        !check_symbol(library, ELF64_R_SYM(relocation->r_info)))
        return false;
    if (type == RELOCATION(RELATIVE))
        return check_relative(library, relocation->r_offset, (uint64_t)relocation->r_addend);
    if (type == RELOCATION(IRELATIVE))
        return is_code(library, (uint64_t)relocation->r_addend);
    if (type == RELOCATION(GLOB_DAT) || type == RELOCATION(JUMP_SLOT))
        return ELF64_R_SYM(relocation->r_info) && relocation->r_offset % 8 == 0 &&
               !is_hook(library, relocation->r_offset);
    library->hooks_relocated +=
        type == RELOCATION_ADDRESS && is_hook(library, relocation->r_offset);
    return true;
}

static bool check_relocation_table(struct library *library, uint64_t start, uint64_t size,
                                   uint64_t relative_count)
{
    Elf64_Rela relocation;
    if (!start != !size || size % sizeof relocation || relative_count > size / sizeof relocation)
        return false;
    for (uint64_t i = 0; i < size / sizeof relocation; i++)
        if (!READ(library, start + i * sizeof relocation, &relocation) ||
            (i < relative_count && ELF64_R_TYPE(relocation.r_info) != RELOCATION(RELATIVE)) ||
            !check_relocation(library, &relocation))
            return false;
    return true;
}

/* An even word is an address to relocate. An odd one is a bitmap of the 63 words that follow. */
static bool check_packed_relocations(struct library *library)
{
    uint64_t next = 0;
    for (uint64_t i = 0; i < library->tag[TAG_RELRSZ]; i += 8) {
        uint64_t word;
        if (!READ(library, library->tag[TAG_RELR] + i, &word))
            return false;
        uint64_t address = word & 1 ? next : word;
        next = address + (word & 1 ? 63 * 8 : 8);
        for (uint64_t bits = word & 1 ? word >> 1 : 1; bits; bits >>= 1, address += 8) {
            uint64_t target;
            if ((bits & 1) &&
                !(elf_maps(&library->elf, address, 8, PF_W) && READ(library, address, &target) &&
                  check_relative(library, address, target)))
                return false;
        }
    }
    return true;
}

static bool check_relocations(struct library *library)
{
    const uint64_t *tag = library->tag;
    return !tag[DT_REL] && tag[DT_PLTREL] == (tag[DT_JMPREL] ? DT_RELA : 0) &&
           (!tag[DT_RELA] || tag[DT_RELAENT] == sizeof(Elf64_Rela)) &&
           !tag[TAG_RELR] == !tag[TAG_RELRSZ] && (!tag[TAG_RELR] || tag[TAG_RELRENT] == 8) &&
           check_relocation_table(library, tag[DT_RELA], tag[DT_RELASZ], library->relative_count) &&
           check_relocation_table(library, tag[DT_JMPREL], tag[DT_PLTRELSZ], 0) &&
           check_packed_relocations(library);
}

static bool check_hooks(const struct library *library)
{
    const uint64_t *tag = library->tag;
    return (!tag[DT_INIT] || is_code(library, tag[DT_INIT])) &&
           (!tag[DT_FINI] || is_code(library, tag[DT_FINI])) && !tag[DT_PREINIT_ARRAY] &&
           !tag[DT_INIT_ARRAY] == !tag[DT_INIT_ARRAYSZ] &&
           !tag[DT_FINI_ARRAY] == !tag[DT_FINI_ARRAYSZ] &&
           library->hooks_relocated == tag[DT_INIT_ARRAYSZ] / 8 + tag[DT_FINI_ARRAYSZ] / 8;
}

axle_status library_check(const void *data, size_t size)
{
    struct library library = {0};
    TRY(elf_open(&library.elf, data, size));
    if (!read_dynamic(&library))
        return elf_damaged("dynamic section");
    if (!(library.gnu_hash ? check_gnu_hash(&library) : check_classic_hash(&library)))
        return elf_damaged("hash table");
    if (!check_versions(&library))
        return elf_damaged("version table");
    if (!check_symbols(&library))
        return elf_damaged("symbol table");
    if (!check_relocations(&library))
        return elf_damaged("relocation table, or was built without -fPIC");
    if (!check_hooks(&library))
        return elf_damaged("list of constructors");
    return AXLE_OK;
}
