#include "native/support/file_stamp.h"

plw_file_stamp plw_file_stamp_of(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return (plw_file_stamp){0};
    return (plw_file_stamp){file.st_dev, file.st_ino, file.st_size, file.st_ctim,
                            .is_stream = !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode)};
}

bool plw_file_stamps_match(const plw_file_stamp *one, const plw_file_stamp *other)
{
    return one->device == other->device && one->inode == other->inode && one->size == other->size &&
           one->changed_at.tv_sec == other->changed_at.tv_sec &&
           one->changed_at.tv_nsec == other->changed_at.tv_nsec;
}
