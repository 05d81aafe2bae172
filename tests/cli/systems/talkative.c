// Stands in for a driver that prints to standard output as it is loaded, and then offers nothing.

#include <unistd.h>
#ifdef _WIN32
#include <windows.h>
#endif

static const char by_descriptor[] = "printed to descriptor 1\n";

#ifdef _WIN32
BOOL WINAPI DllMain(HINSTANCE library, DWORD reason, void *reserved) {
    static const char by_handle[] = "printed to the Win32 handle\n";
    DWORD written;
    if (reason == DLL_PROCESS_ATTACH) {
        write(1, by_descriptor, sizeof by_descriptor - 1);
        WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), by_handle, sizeof by_handle - 1, &written, NULL);
    }
    return FALSE;
}
#else
__attribute__((constructor)) static void talk(void) {
    write(1, by_descriptor, sizeof by_descriptor - 1);
}
#endif
