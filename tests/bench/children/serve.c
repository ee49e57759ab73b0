/* The child's end of the socket. */
#include "child.h"

#include <sys/socket.h>

static void answer(const void *data, size_t size)
{
    if (send(CHILD_SOCKET, data, size, MSG_NOSIGNAL) < 0)
        give_up("a child process", "it has no axle-bench to answer");
}

void serve(const struct greeting *greeting, double (*sample)(struct request *request))
{
    settle();
    answer(greeting, sizeof *greeting);
    for (struct request request; recv(CHILD_SOCKET, &request, sizeof request, 0) > 0;) {
        double ns = sample(&request);
        answer(&ns, sizeof ns);
    }
}
