axle_add_own_backend(cpu backend.c launch.c memory.c module.c processor.c transfer.c)
