/* For tests under Wine only: the one function of bcryptprimitives.dll that Rust needs, made from an older one. */
#include <stddef.h>

unsigned char SystemFunction036(void *buffer, unsigned long length);

__declspec(dllexport) int ProcessPrng(void *buffer, size_t length) {
    return SystemFunction036(buffer, (unsigned long)length);
}
