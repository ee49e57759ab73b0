/* A library whose constructor calls the test that loads it. */
__attribute__((visibility("default"))) void while_loading(void);

__attribute__((constructor)) static void construct(void)
{
    while_loading();
}
