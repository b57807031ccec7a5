/* Includes the file that TYPED_FILE names once for each of BLAS's types. There, NUMBER is the type,
 * and TYPED() adds its letter to a name. */
#define NUMBER float
#define TYPED(name) name##_S
#include TYPED_FILE
#undef NUMBER
#undef TYPED

#define NUMBER double
#define TYPED(name) name##_D
#include TYPED_FILE
#undef NUMBER
#undef TYPED

#define NUMBER float complex
#define TYPED(name) name##_C
#include TYPED_FILE
#undef NUMBER
#undef TYPED

#define NUMBER double complex
#define TYPED(name) name##_Z
#include TYPED_FILE
#undef NUMBER
#undef TYPED
