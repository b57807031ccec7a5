#include "native/backends/cpu/llvm/host/host.h"

#include "native/backends/cpu/llvm/front/closures.h"
#include "native/backends/cpu/llvm/front/instances.h"
#include "native/backends/cpu/llvm/front/running.h"
#include "native/backends/cpu/llvm/host/entry.h"
#include "native/backends/cpu/llvm/host/passes.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>

namespace plw
{
namespace
{

using Words = std::vector<std::string>;

constexpr int max_rounds = 4;
constexpr size_t max_errors = 5;
constexpr size_t max_warnings = 5;

const std::string null_users_list = "/placewire/null_users.txt";

const Words common_flags = {
    "--no-default-config",
    "-c",
    "-O2",
    /* nvcc does not optimise host code unless it is asked to, so programs rely on these. */
    "-fno-delete-null-pointer-checks",
    "-fno-finite-loops",
    "-fno-strict-aliasing",
    "-fwrapv",
    /* The optimiser drops the code after a test of an unset variable. Large arrays would cost. */
    "-ftrivial-auto-var-init=zero",
    "-ftrivial-auto-var-init-max-size=256",
    "-D__PLW_HOST_HALF",
    /* The message of a crash names a header without the job's folder. */
    "-fsanitize-undefined-strip-path-components=-1",
    /* Clang warns of much that gcc passes over, and rejects some C that gcc only warns of. */
    "-Wno-everything",
    "-W#warnings",
    "-Wformat-insufficient-args",
    "-Wreturn-type",
    "-Wno-return-mismatch",
};

const Words c_flags = {"-xc", "-std=gnu17"};

const Words cuda_flags = {
    "-xcuda",
    "--cuda-host-only",
    "--cuda-gpu-arch=sm_80",
    "-nocudainc",
    "-nocudalib",
    "--cuda-path=/nonexistent",
    /* It chooses the calls with which kernels are launched and registered. */
    "-Xclang",
    "-target-sdk-version=11.0",
};

const Words cpp_flags = {
    /* Under nvcc, a function that lacks its `return` does return. */
    "-fno-strict-return",
    /* libstdc++ keeps std::random_shuffle and its kin. */
    "-D_LIBCPP_ENABLE_CXX17_REMOVED_FEATURES",
};

class Compiling : public clang::EmitObjAction
{
  public:
    Compiling(const Request &request, llvm::LLVMContext &context, Attempt &attempt,
              std::vector<Message> &messages)
        : EmitObjAction(&context), request(request), attempt(attempt), messages(messages)
    {
    }

    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                          llvm::StringRef file) override
    {
        guard_cccl(request, compiler.getPreprocessor());
        export_entry(compiler);
        std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
        consumers.push_back(make_registrar(compiler, *this, request, attempt, messages));
        consumers.push_back(EmitObjAction::CreateASTConsumer(compiler, file));
        if (!consumers.back())
            return nullptr;
        return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
    }

    void ExecuteAction() override
    {
        follow_nvcc_closures(getCompilerInstance());
        isolate_instances(getCompilerInstance());
        EmitObjAction::ExecuteAction();
    }

  private:
    const Request &request;
    Attempt &attempt;
    std::vector<Message> &messages;
};

/* Clang's own program does this with what follows -mllvm, such as the choice of exceptions. */
void set_llvm_options(const std::vector<std::string> &arguments)
{
    for (llvm::StringRef argument : arguments) {
        auto [name, value] = argument.ltrim('-').split('=');
        llvm::cl::Option *option = llvm::cl::getRegisteredOptions().lookup(name);
        if (option && option->getNumOccurrences() == 0)
            option->addOccurrence(0, name, value);
    }
}

/* What comes after the first few errors mostly follows from them, and warnings would hide them. */
void shorten(std::vector<Message> &messages)
{
    bool has_errors = llvm::any_of(messages, [](const Message &each) { return each.is_error; });
    llvm::erase_if(messages, [&](const Message &each) { return each.is_error != has_errors; });
    /* Errors inside a library's header are all put at its #include. */
    auto have_same_place = [](const Message &a, const Message &b) { return a.place == b.place; };
    messages.erase(std::unique(messages.begin(), messages.end(), have_same_place), messages.end());
    messages.resize(std::min(messages.size(), has_errors ? max_errors : max_warnings));
}

Words host_flags(const Request &request)
{
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): only a request for host code comes here.
    const HostRequest &host = *request.host;
    Words words = common_flags;
    const Words &of_language = host.language == Language::c ? c_flags : cpp_flags;
    words.insert(words.end(), of_language.begin(), of_language.end());
    words.push_back(host.system.empty() ? "-fPIC" : "--config=" + host.system + "/compile.cfg");
    if (!host.system.empty())
        words.push_back("-fsanitize-ignorelist=" + request.cuda_headers + null_users_list);
    words.push_back("-o" + host.object);
    /* The host code of nvcc's users, on x86, fuses no products. */
    words.emplace_back("-ffp-contract=off");
    if (host.has_openmp)
        words.emplace_back("-fopenmp");
    if (host.language == Language::cpp)
        words.emplace_back("-xc++");
    if (host.language == Language::cuda) {
        words.insert(words.end(), cuda_flags.begin(), cuda_flags.end());
        words.insert(words.end(), {"-Xclang", "-fcuda-include-gpubinary", "-Xclang", host.marker});
    }
    return words;
}

Attempt compile_once(const Request &request, const Manner &manner, const Words &other_objects)
{
    /* It is not freed, since that takes time and the process is about to end. */
    static auto &context = *new llvm::LLVMContext;
    auto execute = [&](clang::CompilerInstance &compiler, Attempt &attempt, auto &messages) {
        set_llvm_options(compiler.getFrontendOpts().LLVMArgs);
        compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back(
            [&](llvm::PassBuilder &builder) { add_host_passes(builder, other_objects); });
        Compiling action(request, context, attempt, messages);
        compiler.ExecuteAction(action);
    };
    return run_clang(request, manner, request.host ? host_flags(request) : Words(), execute);
}

} // namespace

void compile_host_half(const Request &request, const Words &other_objects, Log &log,
                       llvm::raw_ostream &report)
{
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
    llvm::InitializeAllAsmParsers();

    Manner manner;
    manner.standard = request.standard ? request.standard : manner.standard;
    manner.has_library = true;
    Attempt attempt = compile_once(request, manner, other_objects);
    for (int round = 1; round < max_rounds && !attempt.relaxations.empty(); round++) {
        apply_edits(attempt.relaxations, manner.texts);
        attempt = compile_once(request, manner, other_objects);
    }
    log.files_read.merge(attempt.files_read);
    shorten(attempt.messages);
    write_messages(attempt.messages, log);
    report << attempt.host_report;
}

} // namespace plw
