/* Preloaded, this makes flock fail with $NO_FLOCK_ERRNO for the files below $NO_FLOCK_IN. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int flock(int descriptor, int operation) {
  char link[64], path[4096] = "";
  const char *folder = getenv("NO_FLOCK_IN");
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  if (readlink(link, path, sizeof path - 1) > 0 && !strncmp(path, folder, strlen(folder))) {
    errno = atoi(getenv("NO_FLOCK_ERRNO"));
    return -1;
  }
  return syscall(SYS_flock, descriptor, operation);
}
