#include "native/worker/host_pages.h"

#include "native/worker/failure.h"

#include <errno.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* A null pointer must go on faulting. */
static const uint64_t LOWEST_ADDRESS = 64 * 1024;
static const uint64_t ADDRESSES_END = UINT64_C(1) << 56;

typedef struct run {
    uint64_t start;
    uint64_t end;
    plw_worker_device *device; /* that shared it */
    size_t users;
} run;

static void *all_runs; /* a search tree */
static uint64_t pinned_bytes;

void plw_host_pages_init(void)
{
    all_runs = NULL;
    pinned_bytes = 0;
}

/* Runs that overlap are equal. */
static int compare_runs(const void *first, const void *second)
{
    const run *a = first, *b = second;
    return (a->start >= b->end) - (b->start >= a->end);
}

static void *at(uint64_t address)
{
    return (void *)(uintptr_t)address;
}

static uint64_t pinned_size(const run *pages)
{
    return pages->device->traits.host_addressable ? 0 : pages->end - pages->start;
}

static plw_status refuse_address(uint64_t address, const char *why)
{
    return plw_fail(&plw_command_error, PLW_ERROR_UNSUPPORTED,
                    "the server cannot map managed or mapped memory at the host's address "
                    "0x%" PRIx64 ": %s",
                    address, why);
}

/* Pinned pages count as the worker's own memory, and it is ended for taking too much of that. */
static plw_status check_pinned(const run *pages)
{
    uint64_t limit = plw_assignment.limits->host_memory_bytes / 2;
    if (limit == 0 || pinned_bytes + pinned_size(pages) <= limit)
        return PLW_OK;
    return plw_fail(&plw_command_error, PLW_ERROR_QUOTA_EXCEEDED,
                    "managed and mapped memory on %s may take %" PRIu64
                    " bytes, which is half of limits.host_memory_bytes",
                    pages->device->text, limit);
}

static plw_status map(const run *pages)
{
    const plw_worker_device *device = pages->device;
    uint64_t size = pages->end - pages->start;
    void *mapped = mmap(at(pages->start), size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    if (mapped == MAP_FAILED && errno == ENOMEM)
        return plw_fail_memory(&plw_command_error);
    if (mapped == MAP_FAILED)
        return refuse_address(pages->start, errno == EEXIST ? "it is in use" : strerror(errno));
    /* Old kernels take the address as only a hint. */
    plw_status status =
        mapped == at(pages->start)
            ? device->backend->share_host(device->native, mapped, size, &plw_command_error)
            : refuse_address(pages->start, "it is in use");
    if (status != PLW_OK)
        munmap(mapped, size);
    return status;
}

static plw_status create_run(run wanted, run **out)
{
    PLW_TRY(check_pinned(&wanted));
    PLW_TRY(map(&wanted));
    pinned_bytes += pinned_size(&wanted);
    *out = plw_worker_allocate(sizeof wanted);
    **out = wanted;
    if (!tsearch(*out, &all_runs, compare_runs))
        plw_worker_insist(plw_fail_memory(&plw_command_error));
    return PLW_OK;
}

static run whole_pages(uint64_t start, uint64_t end)
{
    uint64_t page = (uint64_t)getpagesize();
    return (run){start / page * page, (end + page - 1) / page * page};
}

static plw_status cover(plw_worker_device *device, uint64_t start, uint64_t end, plw_buffer *runs)
{
    if (start >= end)
        return PLW_OK;
    run wanted = whole_pages(start, end);
    wanted.device = device;
    run **found = tfind(&wanted, &all_runs, compare_runs);
    run *pages = found ? *found : NULL;
    if (pages) {
        uint64_t first = PLW_MAX(start, pages->start);
        memset(at(first), 0, PLW_MIN(end, pages->end) - first);
    } else {
        PLW_TRY(create_run(wanted, &pages));
    }
    pages->users++;
    plw_buffer_append(runs, &pages, sizeof(run *));
    if (runs->failed)
        plw_worker_insist(plw_fail_memory(&plw_command_error));
    PLW_TRY(cover(device, start, pages->start, runs));
    return cover(device, pages->end, end, runs);
}

plw_status plw_host_pages_check(const plw_worker_device *device, uint64_t address, uint64_t size,
                                uint64_t *whole_size)
{
    if (!device->backend->share_host)
        return plw_fail(&plw_command_error, PLW_ERROR_UNSUPPORTED,
                        "%s cannot use managed or mapped memory", device->text);
    if (address < LOWEST_ADDRESS || address > ADDRESSES_END || size > ADDRESSES_END - address)
        return refuse_address(address, "no process has memory there");
    run pages = whole_pages(address, address + size);
    *whole_size = pages.end - pages.start;
    return PLW_OK;
}

plw_status plw_host_pages_take(plw_worker_device *device, uint64_t address, uint64_t size,
                               plw_buffer *runs)
{
    plw_status status = cover(device, address, address + size, runs);
    if (status != PLW_OK)
        plw_host_pages_give_back(runs);
    return status;
}

static void destroy(run *pages)
{
    const plw_worker_device *device = pages->device;
    uint64_t size = pages->end - pages->start;
    tdelete(pages, &all_runs, compare_runs);
    device->backend->unshare_host(device->native, at(pages->start), size);
    munmap(at(pages->start), size);
    pinned_bytes -= pinned_size(pages);
    free(pages);
}

void plw_host_pages_give_back(plw_buffer *runs)
{
    for (size_t i = 0; i < runs->size / sizeof(run *); i++) {
        run *pages = ((run **)runs->bytes)[i];
        if (--pages->users == 0)
            destroy(pages);
    }
    plw_buffer_free(runs);
}
