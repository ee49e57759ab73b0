/* The engine of release 1.0. */
#ifndef RELEASED_FIRST_ENGINE_H
#define RELEASED_FIRST_ENGINE_H

struct call {
    const char *role, *driver_name, *runtime_name, *type;
};

#define DESCRIBE_CALL(role, driver_name, runtime_name, result, parameters) \
    {#role, driver_name, runtime_name, #result #parameters},

extern const struct call first_calls[]; /* the last has no role */
extern const int first_attribute_count;

#endif
