/* An intrusive doubly linked list. All zeros is an empty list. */
#ifndef BASE_LIST_H
#define BASE_LIST_H

#include <stddef.h>

struct link {
    struct link *previous, *next;
};

struct list {
    struct link *first, *last;
};

#define CONTAINER_OF(pointer, type, member) \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#define LIST_FOR_EACH(name, list) for (struct link *name = (list)->first; name; name = name->next)

/* A NULL previous puts the link first. */
static inline void list_insert_after(struct list *list, struct link *previous, struct link *link)
{
    link->previous = previous;
    link->next = previous ? previous->next : list->first;
    *(previous ? &previous->next : &list->first) = link;
    *(link->next ? &link->next->previous : &list->last) = link;
}

static inline void list_append(struct list *list, struct link *link)
{
    list_insert_after(list, list->last, link);
}

static inline void list_remove(struct list *list, struct link *link)
{
    *(link->previous ? &link->previous->next : &list->first) = link->next;
    *(link->next ? &link->next->previous : &list->last) = link->previous;
}

/* Removes and returns the first link, or NULL. */
static inline struct link *list_pop(struct list *list)
{
    struct link *link = list->first;
    if (link) {
        list->first = link->next;
        *(link->next ? &link->next->previous : &list->last) = NULL;
    }
    return link;
}

#endif
