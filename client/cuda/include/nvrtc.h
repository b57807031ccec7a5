/* NVRTC, which compiles device code while a program runs. */
#pragma once
#define __NVRTC_H__

#include "placewire/qualifiers.h"

#include <stdlib.h>

typedef enum {
#define PLW_NVRTC_RESULT(name, value) name = (value),
#include "placewire/nvrtc_results.def"
} nvrtcResult;

typedef struct _nvrtcProgram *nvrtcProgram;

__PLW_BEGIN_C
const char *nvrtcGetErrorString(nvrtcResult);
nvrtcResult nvrtcVersion(int *major, int *minor);
nvrtcResult nvrtcGetNumSupportedArchs(int *);
nvrtcResult nvrtcGetSupportedArchs(int *);

nvrtcResult nvrtcCreateProgram(nvrtcProgram *, const char *source, const char *name,
                               int header_count, const char *const *header_texts,
                               const char *const *header_names);
nvrtcResult nvrtcDestroyProgram(nvrtcProgram *);
nvrtcResult nvrtcAddNameExpression(nvrtcProgram, const char *expression);
nvrtcResult nvrtcCompileProgram(nvrtcProgram, int option_count, const char *const *options);
nvrtcResult nvrtcGetLoweredName(nvrtcProgram, const char *expression, const char **symbol);
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram, size_t *);
nvrtcResult nvrtcGetProgramLog(nvrtcProgram, char *);

/* Both give the source with its headers and flags, as a text that cuModuleLoadData takes. */
nvrtcResult nvrtcGetPTXSize(nvrtcProgram, size_t *);
nvrtcResult nvrtcGetPTX(nvrtcProgram, char *);
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram, size_t *);
nvrtcResult nvrtcGetCUBIN(nvrtcProgram, char *);
__PLW_END_C

#if defined(__cplusplus) && defined(NVRTC_GET_TYPE_NAME) && NVRTC_GET_TYPE_NAME
#include <cxxabi.h>
#include <string>
#include <typeinfo>

inline nvrtcResult nvrtcGetTypeName(const std::type_info &type, std::string *out)
{
    char *name = abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr);
    if (!name)
        return NVRTC_ERROR_INTERNAL_ERROR;
    *out = name;
    free(name);
    return NVRTC_SUCCESS;
}

template <class _Type> nvrtcResult nvrtcGetTypeName(std::string *out)
{
    return nvrtcGetTypeName(typeid(_Type), out);
}
#endif
