// A GPU's own functions need no replacing, unlike those of cpu_math.cuh.

#define PLW_VECTOR(name) name
