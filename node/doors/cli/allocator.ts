/**
 * The environment for a peer's process. glibc raises this threshold by itself after each large
 * buffer, and then keeps what is freed: about 200 MiB after states of 4 MB. It reads the variable only
 * as a process starts, and other allocators ignore it.
 */
export const allocatorSettings = { MALLOC_MMAP_THRESHOLD_: '131072' }
