// Rust's standard library takes its random numbers from this library of Windows 10, which Wine 8 lacks.

#include <windows.h>

#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T size) {
    return size <= MAXDWORD && RtlGenRandom(bytes, (ULONG)size);
}
