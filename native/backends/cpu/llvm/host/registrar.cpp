/* Keeps device code out of a host half, and describes the kernels and variables that it names. */
#include "native/backends/cpu/llvm/front/amendments.h"
#include "native/backends/cpu/llvm/host/host.h"
#include "native/backends/cpu/llvm/host/layouts.h"
#include "native/backends/cpu/report.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/AST/Mangle.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/FormatVariadic.h>

using namespace clang;

namespace plw
{
namespace
{

/* Finds launches among the tokens of the bodies that the parser skips. */
class SkippedLaunches
{
  public:
    explicit SkippedLaunches(Preprocessor &preprocessor)
    {
        preprocessor.setTokenWatcher([this](const Token &token) { note(token); });
    }

    /* The brace that opens its body has just been read. */
    void watch(const FunctionDecl &function)
    {
        current = &function;
        depth = 1;
    }

    SourceLocation first_in(const FunctionDecl &function) const
    {
        const FunctionDecl *pattern = function.getTemplateInstantiationPattern();
        return found.lookup((pattern ? pattern : &function)->getCanonicalDecl());
    }

  private:
    void note(const Token &token)
    {
        if (depth == 0)
            return;
        depth += token.is(tok::l_brace) - token.is(tok::r_brace);
        if (token.is(tok::lesslessless) && previous != tok::kw_operator)
            found.try_emplace(current->getCanonicalDecl(), token.getLocation());
        previous = token.getKind();
    }

    const FunctionDecl *current = nullptr;
    int depth = 0;
    tok::TokenKind previous = tok::unknown;
    llvm::DenseMap<const FunctionDecl *, SourceLocation> found;
};

class Registrar : public ASTConsumer
{
  public:
    Registrar(CompilerInstance &compiler, CodeGenAction &action, const Request &request,
              Attempt &attempt, std::vector<Message> &messages)
        : tree(compiler.getASTContext()), engine(compiler.getDiagnostics()), action(action),
          host(*request.host), request(request), attempt(attempt), messages(messages),
          launches(compiler.getPreprocessor())
    {
    }

    /* Device code may use what only a GPU's compiler knows. But whether a constructor is empty
     * decides if a device variable may have it. */
    bool shouldSkipFunctionBody(Decl *declaration) override
    {
        const FunctionDecl *function = declaration->getAsFunction();
        bool skips = function && !is_host_function(*function) &&
                     !function->hasAttr<CUDAHostAttr>() &&
                     !isa<CXXConstructorDecl, CXXDestructorDecl>(function);
        if (skips && is_users(*function))
            launches.watch(*function);
        return skips;
    }

    bool HandleTopLevelDecl(DeclGroupRef group) override
    {
        for (Decl *declaration : group)
            note(*declaration);
        return true;
    }

    void HandleCXXStaticMemberVarInstantiation(VarDecl *variable) override
    {
        note(*variable);
    }

    void HandleTranslationUnit(ASTContext &) override
    {
        if (host.language == Language::cuda)
            attempt.relaxations = find_relaxations(tree, messages);
        if (engine.hasErrorOccurred())
            return;
        visit_declarations(*tree.getTranslationUnitDecl(), [&](Decl &found) { note_need(found); });
        mangler.reset(tree.createMangleContext(tree.getAuxTargetInfo()));
        for (const FunctionDecl *kernel : kernels) {
            if (kernel->isUsed() || (kernel->isExternallyVisible() && !kernel->isInlined()))
                describe(*kernel);
        }
        for (const VarDecl *variable : variables) {
            if (variable->isUsed() || (variable->isExternallyVisible() && !variable->isInline()))
                describe(*variable);
        }
    }

  private:
    void note(Decl &declaration)
    {
        auto *function = dyn_cast<FunctionDecl>(&declaration);
        const auto *variable = dyn_cast<VarDecl>(&declaration);
        if (isa<NamespaceDecl, LinkageSpecDecl>(declaration)) {
            for (Decl *inner : cast<DeclContext>(declaration).decls())
                note(*inner);
        } else if (function && function->hasAttr<CUDAGlobalAttr>() && function->hasSkippedBody()) {
            /* Clang makes the function that launches a kernel only if it has a body. */
            function->setHasSkippedBody(false);
            function->setBody(CompoundStmt::Create(tree, {}, {}, function->getLocation(),
                                                   function->getLocation()));
            kernels.insert(function);
        } else if (variable && is_device_variable(*variable)) {
            variables.insert(variable);
        }
    }

    void add_line(const char *kind, const std::string &text)
    {
        attempt.host_report += report_line(kind, text);
    }

    void note_need(const Decl &declaration)
    {
        const auto *function = dyn_cast<FunctionDecl>(&declaration);
        if (!function || !function->isUsed() || function->isDefined() || function->isTemplated() ||
            !is_users(*function->getFirstDecl()) || isa<CXXDeductionGuideDecl>(function))
            return;
        GlobalDecl global;
        if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function))
            global = GlobalDecl(constructor, Ctor_Complete);
        else if (const auto *destructor = dyn_cast<CXXDestructorDecl>(function))
            global = GlobalDecl(destructor, Dtor_Complete);
        else
            global = function;
        PresumedLoc place = tree.getSourceManager().getPresumedLoc(function->getLocation());
        /* C lets a source call what no header declares, such as a function that we lack. */
        const char *complaint =
            function->getFirstDecl()->isImplicit()
                ? "is missing: neither the program nor placewire's libraries have it"
                : "is used, and no source defines it";
        add_line(PLW_CPU_REPORT_NEEDED,
                 llvm::formatv("{0} {1}:{2}: error: '{3}' {4}",
                               action.getCodeGenerator()->GetMangledName(global),
                               name_files(request, place.getFilename()), place.getLine(),
                               function->getQualifiedNameAsString(), complaint));
    }

    void add_names(const char *kind, GlobalDecl global)
    {
        const auto &named = *cast<NamedDecl>(global.getDecl());
        std::string symbol, name;
        llvm::raw_string_ostream symbol_stream(symbol), name_stream(name);
        if (mangler->shouldMangleDeclName(&named))
            mangler->mangleName(global, symbol_stream);
        else
            symbol = named.getName();
        PrintingPolicy policy = tree.getPrintingPolicy();
        policy.SuppressUnwrittenScope = true;
        named.getNameForDiagnostic(name_stream, policy, true);
        add_line(kind, symbol);
        add_line(PLW_CPU_REPORT_NAME, name_files(request, name));
    }

    void add_value(const ValueDecl &value, uint64_t offset)
    {
        add_line(PLW_CPU_REPORT_OFFSET, std::to_string(offset));
        add_line(PLW_CPU_REPORT_SIZE,
                 std::to_string(tree.getTypeSizeInChars(value.getType()).getQuantity()));
        const auto *unshared = host.system.empty() ? nullptr : find_unshared_type(value.getType());
        if (unshared)
            report_gap(engine, value.getLocation(),
                       "a " + unshared->getQualifiedNameAsString() +
                           " cannot pass between host and device, whose libraries lay it out "
                           "differently; use a struct of your own, or `placewire cc --native`");
    }

    void describe(const FunctionDecl &kernel)
    {
        if (SourceLocation launch = launches.first_in(kernel); launch.isValid())
            report_gap(engine, launch,
                       "dynamic parallelism (a launch from a kernel) is not available to programs");
        add_names(PLW_CPU_REPORT_KERNEL, GlobalDecl(&kernel, KernelReferenceKind::Kernel));
        uint64_t end = 0;
        for (const ParmVarDecl *parameter : kernel.parameters()) {
            TypeInfoChars type = tree.getTypeInfoInChars(parameter->getType());
            uint64_t offset = llvm::alignTo(end, type.Align.getAsAlign());
            add_value(*parameter, offset);
            end = offset + type.Width.getQuantity();
        }
    }

    void describe(const VarDecl &variable)
    {
        add_names(PLW_CPU_REPORT_VARIABLE, &variable);
        add_value(variable, 0);
        if (!host.is_relocatable || !variable.isExternallyVisible())
            return;
        /* Clang has made its shadow private, but other sources may declare it. */
        CodeGenerator &generator = *action.getCodeGenerator();
        auto *shadow = generator.GetModule()->getNamedGlobal(generator.GetMangledName(&variable));
        if (shadow && !shadow->isDeclaration())
            shadow->setLinkage(llvm::GlobalValue::WeakAnyLinkage);
    }

    ASTContext &tree;
    DiagnosticsEngine &engine;
    CodeGenAction &action;
    const HostRequest &host;
    const Request &request;
    Attempt &attempt;
    std::vector<Message> &messages;
    SkippedLaunches launches;
    std::unique_ptr<MangleContext> mangler;
    llvm::SetVector<const FunctionDecl *> kernels;
    llvm::SetVector<const VarDecl *> variables;
};

} // namespace

std::unique_ptr<ASTConsumer> make_registrar(CompilerInstance &compiler, CodeGenAction &action,
                                            const Request &request, Attempt &attempt,
                                            std::vector<Message> &messages)
{
    return std::make_unique<Registrar>(compiler, action, request, attempt, messages);
}

} // namespace plw
