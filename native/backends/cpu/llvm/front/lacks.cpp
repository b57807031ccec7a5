#include "native/backends/cpu/llvm/front/lacks.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/Path.h>

#include <fnmatch.h>

namespace plw
{
namespace
{

/* What stays out as a whole. The patterns are the shell's, and must fit nothing that is here. */
const struct Feature {
    const char *title;
    const char *names;
    const char *headers = "";
} absent_features[] = {
    {"cuDNN", "cudnn[A-Z]*|CUDNN_*", "cudnn*"},
    {"cuSOLVER", "cusolver[A-Z]*|CUSOLVER_*|@(gesvd|syev)jInfo_t", "cusolver*"},
    {"NCCL", "nccl[A-Z]*|NCCL_*", "nccl*"},
    {"NPP", "npp?([is])[A-Z]*|Npp[0-9A-Zi]*|NPP?(I)_*", "npp*"},
    {"nvJPEG", "nvjpeg[0-9A-Z]*|NVJPEG*", "nvjpeg*"},
    {"NVML", "nvml[A-Z]*|NVML_*", "nvml.h"},
    {"CUPTI", "cupti[A-Z]*|CUpti_*|CUptiResult|CUPTI_*", "cupti*"},
    {"cuFile", "cuFile[A-Z]*|CUfile*|CU_FILE_*"},
    {"cuTENSOR", "", "cutensor*"},
    {"cuSPARSELt", "", "cusparseLt.h"},
    {"MPI", "", "mpi.h"},
    {"FFTW's interface to cuFFT", "fftw?(f)_*|FFTW_*"},
    {"cuBLASXt", "cublasXt*|CUBLASXT_*"},
    {"the legacy API of cublas.h", "cublas@(Init|Shutdown|Alloc|Free|GetError|Status)"},
    {"cuBLAS with 64-bit sizes", "cublas*_64"},
    {"cuFFT with callbacks", "cufft?(JIT)Callback*|cufftXt*Callback*|CUFFT_CB_*"},
    {"cuFFT on several devices",
     "cufftXt@(SetGPUs|Malloc|Free|Memcpy|ExecDescriptor*|SubFormat*|CopyType*)|cuda?(Lib)XtDesc*|"
     "CUFFT_@(XT_FORMAT|COPY)_*"},
    {"cuRAND's generator MTGP32", "curandMakeMTGP32*|mtgp32*"},
    {"graphics, such as OpenGL,",
     "cu?(da)@(Graphics|GL|EGL|Egl|VDPAU|D3D)*|CU@(graphics|GL|egl)*|CU_@(GRAPHICS|GL|EGL)_*",
     "@(GL|EGL|GLES?|GLFW|vulkan)/*"},
    {"virtual memory management",
     "cuMem@(Create|Release|Map|Unmap|SetAccess|Address*|GetAllocation*)|cuMulticast*|"
     "CUmem@(AllocationProp|GenericAllocationHandle|AllocationGranularity)*|CUmulticast*"},
    {"sharing between processes",
     "cu?(da)Ipc*|CUipc*|CU?(DA)_IPC_*|@(cuda|CU)[Mm]emPoolPtrExportData*|"
     "cu?(da)Mem?(Pool)@(Export|Import)*"},
    {"sharing with other APIs", "cu?(da)*External@(Memory|Semaphore)*|CUexternal*|CU*_EXTERNAL_*"},
    {"a graph's conditional node", "@(cu?(da)G|CUg)raphCond*|cudaConditionalNode*|CU_GRAPH_COND*"},
    {"a green context", "@(cu?(da)G|CUg)reenCtx*|@(cu?(da)D|CUd)ev?(Sm)Resource*|cudaExecutionC*"},
    {"link-time optimisation", "nvrtcGetLTO*|nvJitLink*|NVJITLINK_*"},
    {"floating point of 6 bits", "__nv_fp6*|__nv_cvt_*fp6*"},
};

/* What is here in part. The first that fits counts, if the source has included its header. */
const struct Api {
    const char *title;
    const char *names;
    llvm::StringRef header;
} partial_apis[] = {
    {"cuBLASLt", "cublasLt*|CUBLASLT_*", "cublasLt.h"},
    {"cuBLAS", "cublas[A-Z]*|CUBLAS_*", "cublas_v2.h"},
    {"cuFFT", "cufft[A-Z]*|CUFFT_*", "cufft.h"},
    {"cuRAND", "curand[A-Z]*|CURAND_*", "curand.h"},
    {"cuRAND", "curand_*", "curand_kernel.h"},
    {"cuSPARSE", "cusparse[A-Z]*|CUSPARSE_*|@(csr|bsr|csru2csr|prune)*Info_t", "cusparse.h"},
    {"NVRTC", "nvrtc[A-Z]*|NVRTC_*", "nvrtc.h"},
    {"NVTX", "nvtx[A-Z]*|NVTX_*", "nvToolsExt.h"},
    {"CUDA's runtime API", "cuda[A-Z]*|CUDA_[RC]_*", "cuda_runtime_api.h"},
    {"CUDA's driver API", "cu[A-Z]*|CU[a-z_]*|CUDA_*", "cuda.h"},
};

bool fits(const char *patterns, const std::string &text)
{
    const std::string any = std::string("@(") + patterns + ")";
    return !text.empty() && fnmatch(any.c_str(), text.c_str(), FNM_EXTMATCH) == 0;
}

bool is_of_unknown_name(unsigned id)
{
    using namespace clang::diag;
    static const unsigned ids[] = {
        err_no_template,
        err_undeclared_use,
        err_undeclared_use_suggest,
        err_undeclared_var_use,
        err_undeclared_var_use_suggest,
        err_unknown_type_or_class_name_suggest,
        err_unknown_typename,
        err_unknown_typename_suggest,
    };
    return llvm::is_contained(ids, id);
}

bool has_read(const clang::SourceManager &sources, llvm::StringRef header)
{
    return std::any_of(sources.fileinfo_begin(), sources.fileinfo_end(), [&](const auto &file) {
        return llvm::sys::path::filename(file.first.getName()) == header;
    });
}

Lack lack_of(const std::string &start, const Feature &feature)
{
    return {start + " is missing: " + feature.title + " is not available to programs", true};
}

std::optional<Lack> find_lack_of_header(const std::string &header)
{
    for (const Feature &feature : absent_features) {
        if (fits(feature.headers, header))
            return lack_of("<" + header + ">", feature);
    }
    if (llvm::StringRef(header).starts_with("helper_"))
        return Lack{header + " comes with NVIDIA's samples; give it with the program", false};
    return std::nullopt;
}

std::optional<Lack> find_lack_of_name(const clang::Diagnostic &diagnostic, const std::string &name)
{
    for (const Feature &feature : absent_features) {
        if (fits(feature.names, name))
            return lack_of("'" + name + "'", feature);
    }
    for (const Api &api : partial_apis) {
        if (!fits(api.names, name))
            continue;
        /* The name may be here, in a header that the source has forgotten. */
        if (!has_read(diagnostic.getSourceManager(), api.header))
            break;
        std::string text = "'" + name + "' is not declared, and is not among the names of " +
                           api.title + " that are supported";
        /* Clang's bolder guesses would offer another API in place of the missing one. */
        for (const clang::FixItHint &hint : diagnostic.getFixItHints()) {
            if (llvm::StringRef(name).edit_distance_insensitive(hint.CodeToInsert) <= 1)
                text += "; did you mean '" + hint.CodeToInsert + "'?";
        }
        return Lack{text, false};
    }
    return std::nullopt;
}

} // namespace

std::optional<Lack> find_lack(const clang::Diagnostic &diagnostic, llvm::StringRef word)
{
    if (diagnostic.getID() == clang::diag::err_pp_file_not_found)
        return find_lack_of_header(diagnostic.getArgStdStr(0));
    if (is_of_unknown_name(diagnostic.getID()))
        return find_lack_of_name(diagnostic, word.str());
    return std::nullopt;
}

} // namespace plw
