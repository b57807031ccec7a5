// Of equal offsets, turns all but the last into SKIPPED. A first launch notes in a hash table where
// each comes last. The table starts as zeros, and has 2^slot_bits slots, at most half of which
// fill.

struct Slot {
    unsigned long long key, last;
};

__device__ Slot &slot_of(Slot *table, int slot_bits, long long offset)
{
    unsigned long long key = offset ^ SKIPPED, mask = (1ULL << slot_bits) - 1;
    for (unsigned long long slot = key * 0x9e3779b97f4a7c15ULL >> (64 - slot_bits);;
         slot = (slot + 1) & mask) {
        unsigned long long found = atomicCAS(&table[slot].key, 0ULL, key);
        if (found == 0 || found == key)
            return table[slot];
    }
}

__global__ void keep_last(long long *offsets, unsigned long long *table, Walk walk,
                          long long slot_bits, long long is_noted)
{
    visit_run(walk, [&](long long i, long long, long long) {
        Slot &slot = slot_of((Slot *)table, (int)slot_bits, offsets[i]);
        if (!is_noted)
            atomicMax(&slot.last, (unsigned long long)i);
        else if (slot.last != (unsigned long long)i)
            offsets[i] = SKIPPED;
    });
}
