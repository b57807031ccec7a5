/* Tells whether a file has changed, without reading it. */
#ifndef PLW_SUPPORT_FILE_STAMP_H
#define PLW_SUPPORT_FILE_STAMP_H

#include <stdbool.h>
#include <sys/stat.h>

/* All zero for a file that cannot be found. */
typedef struct plw_file_stamp {
    dev_t device;
    ino_t inode;
    off_t size;
    struct timespec changed_at;
    bool is_stream; /* such as a pipe, which can be read only once */
} plw_file_stamp;

plw_file_stamp plw_file_stamp_of(const char *path);
bool plw_file_stamps_match(const plw_file_stamp *one, const plw_file_stamp *other);

#endif
