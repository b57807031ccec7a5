// Lists where a mask is true. One launch counts that in each thread's run, the host sums the counts
// up, and a second launch fills the list up to each sum.

__global__ void compact(long long *list, const bool *mask, const long long *sums, Walk walk,
                        long long is_summed)
{
    long long thread = thread_number();
    if (thread * walk.run >= walk.size)
        return;
    if (!is_summed) {
        long long count = 0;
        visit_run(walk, [&](long long i, long long, long long) { count += mask[i]; });
        list[thread] = count;
        return;
    }
    long long next = thread > 0 ? sums[thread - 1] : 0, end = sums[thread];
    // Every position is written and only some are kept, since a branch on the mask is hard to
    // foresee.
    visit_run(walk, [&](long long i, long long position, long long) {
        if (next < end)
            list[next] = position;
        next += mask[i];
    });
}
